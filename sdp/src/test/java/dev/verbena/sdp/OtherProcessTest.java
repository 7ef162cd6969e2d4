package dev.verbena.sdp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What shows only when the peer is a process of its own. */
@ParameterizedClass
@EnumSource(value = SocketTransport.class, names = "TCP", mode = EnumSource.Mode.EXCLUDE)
@Tag("extended")
class OtherProcessTest {
    private static final int LENGTH = 1_800_000;

    private final SocketTransport network;

    @AutoClose
    private final SocketHosts hosts;

    OtherProcessTest(SocketTransport network) throws IOException {
        this.network = network;
        hosts = new SocketHosts(network, SdpOptions.defaults().withProbeInterval(Duration.ofMillis(100)));
    }

    /** Writes, and when its input ends closes the socket and exits, with no care for the rest. */
    static final class Careless {
        private Careless() {}

        public static void main(String[] args) throws IOException {
            InetSocketAddress server = new InetSocketAddress(args[1], Integer.parseInt(args[2]));
            Device device = Device.toward(server, DeviceOptions.defaults().withProvider(args[0]));
            try (Socket socket = Sdp.on(device).socketFactory().createSocket(server.getAddress(), server.getPort())) {
                socket.getOutputStream().write(SocketBytes.random(LENGTH));
                System.in.readAllBytes();
            }
            System.out.println("closed");
        }
    }

    private Process start(ServerSocket listener) throws IOException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Careless.class.getName(),
                        network.provider(),
                        SocketTransport.HOST.getHostAddress(),
                        Integer.toString(listener.getLocalPort()))
                .redirectErrorStream(true)
                .start();
        hosts.keep(() -> process.destroyForcibly().waitFor());
        return process;
    }

    @Test
    void aPeerThatIsKilledGivesAnException() throws Exception {
        ServerSocket listener = hosts.listen(1);
        Process peer = start(listener);
        InputStream in = hosts.accept(listener).getInputStream();
        in.skipNBytes(LENGTH);

        peer.destroyForcibly();

        assertThatThrownBy(in::read).isInstanceOf(SocketException.class).hasMessageStartingWith("Connection reset");
    }

    @Test
    void whatAPeerWroteIsDeliveredThoughItExitsRightAfterClosing() throws Exception {
        ServerSocket listener = hosts.listen(1);
        Process peer = start(listener);
        Socket socket = hosts.accept(listener);
        peer.getOutputStream().close();
        assertThat(peer.inputReader().readLine()).isEqualTo("closed");

        SocketBytes.assertSame(socket.getInputStream().readAllBytes(), SocketBytes.random(LENGTH));
        assertThat(peer.waitFor(SocketHosts.DEADLINE)).isTrue();
    }
}
