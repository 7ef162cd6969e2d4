package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeviceTest extends Contract {
    @Test
    void anOpenDeviceIsListedUnderItsProvider() throws Exception {
        DeviceInfo info = fabric.client().info();

        assertThat(fabric.options().provider()).contains(info.provider());
        assertThat(Device.providers())
                .filteredOn(provider -> provider.name().equals(info.provider()))
                .singleElement()
                .satisfies(provider -> {
                    assertThat(provider.summary()).isNotBlank();
                    assertThat(provider.devices())
                            .extracting(DeviceInfo::transport)
                            .contains(info.transport());
                });
    }

    @ParameterizedTest
    @EnumSource(value = Limit.class, mode = EnumSource.Mode.EXCLUDE, names = "INLINE_BYTES")
    void aDeviceStatesItsLimits(Limit limit) throws Exception {
        boolean applies = switch (limit) {
            case DATAGRAM_BYTES -> fabric.has(Capability.DATAGRAMS);
            case SERVICE_DATA_BYTES -> fabric.has(Capability.SERVICE_IDS);
            default -> true;
        };

        assertThat(Long.signum(fabric.client().info().limit(limit))).isEqualTo(applies ? 1 : 0);
    }

    @Test
    void aQueuePairAtTheLimitsOfTheDeviceWorks() throws Exception {
        QueuePairOptions largest = QueuePairOptions.defaults()
                .withGatherEntries(fabric.limit(Limit.GATHER_ENTRIES))
                .withScatterEntries(fabric.limit(Limit.LIST_ENTRIES))
                .withInlineBytes(fabric.limit(Limit.INLINE_BYTES))
                .withReadDepths(fabric.limit(Limit.READ_DEPTH), fabric.limit(Limit.READ_DEPTH));

        fabric.pair(largest).assertWorks();
    }

    @Test
    void aDeviceOpenedTowardAPeerReachesIt() throws Exception {
        InetSocketAddress peer = fabric.listener().address();
        Device device = fabric.own(Device.toward(peer, fabric.options()));

        fabric.connect(End.on(device), End.on(fabric.server())).assertWorks();
    }

    @Test
    void anAddressThatIsNotThisHostsHasNoDevice() {
        Failure failure = failureOf(() -> Device.at(InetAddress.ofLiteral("192.0.2.7"), fabric.options()));

        assertThat(failure.cause()).isIn(Cause.BAD_ADDRESS_CONFIG, Cause.NO_DEVICE);
        assertThat(failure.toString()).contains("192.0.2.7");
    }

    @Test
    void anUnknownProviderIsAnsweredWithThoseThatExist() throws Exception {
        Device device = fabric.client();

        Failure failure =
                failureOf(() -> Device.at(device.address(), fabric.options().withProvider("pigeon")));

        assertThat(failure.cause()).isEqualTo(Cause.NO_DEVICE);
        assertThat(failure.toString()).contains("pigeon", device.info().provider());
    }

    @Test
    void openQueuePairsHaveDistinctNumbers() throws Exception {
        List<Integer> numbers = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            QueuePair queuePair = End.on(fabric.client()).queuePair();
            if (i % 3 == 0) {
                queuePair.close();
            } else {
                numbers.add(queuePair.number());
            }
        }

        assertThat(numbers).doesNotHaveDuplicates();
    }
}
