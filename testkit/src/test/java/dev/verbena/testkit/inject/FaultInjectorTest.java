package dev.verbena.testkit.inject;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DeviceOpener;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import java.net.InetAddress;
import java.util.ServiceLoader;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class FaultInjectorTest {
    private record InjectingProvider(Provider real, FaultInjector injector) implements Provider {
        @Override
        public String name() {
            return real.name();
        }

        @Override
        public int rank() {
            return real.rank();
        }

        @Override
        public boolean serves(InetAddress address) {
            return real.serves(address);
        }

        @Override
        public Report report() {
            return real.report();
        }

        @Override
        public DeviceHandle open(InetAddress address, DeviceOptions options, EventSink events) throws RdmaException {
            return injector.decorate(real.open(address, options, events));
        }
    }

    @Test
    void faultsAreInjectedIntoADeviceOnRealSockets() throws Exception {
        Provider iwarp = ServiceLoader.load(Provider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(found -> found.name().equals("iwarp"))
                .findFirst()
                .orElseThrow();
        FaultSchedule faults = new FaultSchedule();
        Provider provider = new InjectingProvider(iwarp, new FaultInjector("host", faults, null, null));
        try (Device device = DeviceOpener.open(provider, InetAddress.getLoopbackAddress(), DeviceOptions.defaults());
                Listener listener = device.listen(0)) {
            FutureTask<Connection> accepting =
                    new FutureTask<>(() -> listener.take().accept());
            Thread.startVirtualThread(accepting);
            Connection client = device.connect(listener.address());
            Connection server = accepting.get(30, TimeUnit.SECONDS);
            faults.failStep(SetupStep.REGISTER_MEMORY, 1);
            faults.failRequest(2, Status.RETRY_EXC_ERR, 0x81);

            assertThatThrownBy(() -> device.allocate(64)).hasMessageContaining("[memlock-limit]");
            client.send(new byte[] {1});
            assertThat(server.receive()).containsExactly(1);
            assertThatThrownBy(() -> client.send(new byte[] {2}))
                    .hasMessageContainingAll("RETRY_EXC_ERR", "vendor_err 0x81");
        }
    }
}
