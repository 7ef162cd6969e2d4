package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.DeviceStruct;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.ProviderInfo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opening a device by name, and what is said when an adapter is not used. */
class OpeningCases extends StandInCases {
    /** IBV_TRANSPORT_UNSPECIFIED, which EFA has. */
    private static final int UNSPECIFIED = 4;

    @Test
    void devicesThatAreOpenedByNameConnectManuallyWithoutTheRdmaCm() throws Exception {
        library.on("rdma_create_event_channel", _ -> {
            throw new AssertionError("The RDMA CM was opened");
        });
        Device first = fabric.own(Device.named("rxe0", 1, 0));
        Device second = fabric.own(Device.named("rxe0", 1, 0));

        connectManually(End.on(first), End.on(second)).assertWorks();

        assertThat(PortAddress.of(first.address())).isEqualTo(first.portAddress());
    }

    @Test
    void aDeviceThatIsOpenedByNameSaysWhyItCannotListenOrConnect() throws Exception {
        Device device = fabric.own(Device.named("rxe0", 1, 0));
        InetSocketAddress peer = fabric.listener().address();

        assertThat(List.of(Fabric.failureOf(() -> device.listen(0)), Fabric.failureOf(() -> device.connect(peer))))
                .allSatisfy(failure -> {
                    assertThat(failure.cause()).isEqualTo(Cause.BAD_ADDRESS_CONFIG);
                    assertThat(failure.toString()).contains("opened by name", "QueuePair.modify");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "mlx5_0, 1, 0, NO_DEVICE, lists only rxe0",
        "rxe0, 2, 0, NO_DEVICE, numbered from 1 to 1",
        "rxe0, 1, 200, BAD_ADDRESS_CONFIG, no GID at index 200"
    })
    void aWrongNamePortOrIndexIsNamed(String name, int port, int index, Cause cause, String words) {
        Failure failure = Fabric.failureOf(() -> Device.named(name, port, index));

        assertThat(failure.cause()).isEqualTo(cause);
        assertThat(failure.toString()).contains(words);
    }

    @Test
    void aDeviceWithNoReliableConnectionsIsListedAsUnusableAndRefused() {
        Map<Long, Long> transports = new ConcurrentHashMap<>();
        library.on("ibv_open_device", call -> {
            long context = call.proceed();
            transports.put(context, DeviceStruct.TRANSPORT_TYPE.get(call.argument(0)));
            DeviceStruct.TRANSPORT_TYPE.set(call.argument(0), UNSPECIFIED);
            return context;
        });
        library.before(
                "ibv_close_device",
                call -> DeviceStruct.TRANSPORT_TYPE.set(
                        Verbs.Context.DEVICE.get(call.argument(0)), transports.get(call.argument(0))));

        ProviderInfo adapters = Device.providers().getFirst();

        assertThat(adapters.devices()).extracting(DeviceInfo::isUsable).containsExactly(false);
        assertThat(adapters.warnings()).anyMatch(warning -> warning.contains("EFA"));
        assertThat(Fabric.failureOf(() -> Device.named("rxe0", 1, 0)).cause()).isEqualTo(Cause.UNSUPPORTED);
    }

    @Test
    void fallingBackToSoftwareOnAHostWithAnAdapterIsLoggedOnce() throws Exception {
        InetAddress wildcard = InetAddress.ofLiteral("0.0.0.0");
        List<String> messages = new CopyOnWriteArrayList<>();
        java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.verbena");
        logger.setFilter(entry -> !messages.add(entry.getLevel() + " " + entry.getMessage()));
        try {
            Device.at(wildcard, DeviceOptions.defaults().withProvider("iwarp")).close();
            Device.at(InetAddress.getLoopbackAddress()).close();
            assertThat(messages).isEmpty();

            Device.at(wildcard).close();
            Device.at(wildcard).close();
        } finally {
            logger.setFilter(null);
        }

        assertThat(messages)
                .singleElement()
                .asString()
                .contains("WARNING This host has rxe0", "the software provider iwarp", "has that address");
    }
}
