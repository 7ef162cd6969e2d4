package dev.verbena.acceptance.roce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Listener;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Who gets UDP port 4791. */
class RocePortTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Test
    void aPortThatIsTakenSaysSoAndWhatToDo() throws Exception {
        InetAddress address = Hosts.any();
        try (DatagramSocket _ = new DatagramSocket(4791, address)) {
            assertThatThrownBy(() -> Device.at(address, Hosts.ROCE))
                    .hasMessageContainingAll("address-in-use", address.getHostAddress(), "4791", "rxe", "127.0.0.2");
        }
    }

    @Test
    void theWildcardIsRefusedWithTheReason() {
        assertThatThrownBy(() -> Device.at(InetAddress.ofLiteral("0.0.0.0"), Hosts.ROCE))
                .hasMessageContainingAll("bad-address-config", "checksum");
    }

    @Test
    void aPeerOfTheOtherIpVersionIsRefusedAtOnce() throws Exception {
        try (Device device = Device.at(Hosts.any(), Hosts.ROCE)) {
            assertThatThrownBy(() -> device.connect(new InetSocketAddress(InetAddress.ofLiteral("::1"), 7471)))
                    .hasMessageContainingAll("bad-address-config", "IP version");
        }
    }

    @Test
    void devicesOfOneProcessShareAnAddressAndTheLastToCloseFreesIt() throws Exception {
        InetAddress address = Hosts.any();
        try (Device server = Device.at(address, Hosts.ROCE);
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Listener listener = server.listen(0);
            for (int round = 0; round < 3; round++) {
                try (Device client = Device.at(address, Hosts.ROCE)) {
                    Future<Connection> accepted =
                            threads.submit(() -> listener.take(PATIENCE).accept());
                    client.connect(listener.address()).send(new byte[] {(byte) round});

                    assertThat(accepted.get().receive()).containsExactly(round);
                }
            }
        }
        assertThatCode(() -> new DatagramSocket(4791, address).close()).doesNotThrowAnyException();
    }

    @Test
    void aDeviceWithNoProviderNamedIsNotRoce() throws Exception {
        try (Device device = Device.at(Hosts.any())) {
            assertThat(device.info().provider()).isEqualTo("iwarp");
        }
    }
}
