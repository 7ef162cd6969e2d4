package dev.verbena.acceptance.shm;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.footprint.ChildJvm;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Shared memory between two processes, one of which may be killed. */
class ShmProcessTest {
    private static final DeviceOptions SHM = DeviceOptions.defaults().withProvider("shm");
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();

    /** No timer can end a connection within a test, so only the news of the peer's death does. */
    @RegisterExtension
    final Fabric fabric = new Fabric(SHM.withStallTimeout(Duration.ofHours(1)));

    /** Prints its port, and echoes one message. */
    static final class Server {
        private Server() {}

        static void main() throws Exception {
            try (Device device = Device.at(HOST, SHM)) {
                Listener listener = device.listen(0);
                System.out.println(listener.address().getPort());
                Connection connection = listener.take(PATIENCE).accept();
                connection.send(connection.receive());
                connection.awaitDisconnect(PATIENCE);
            }
        }
    }

    /** Begins to connect to the port that it is given, says so, and waits. */
    static final class Client {
        private Client() {}

        static void main(String[] arguments) throws Exception {
            try (Device device = Device.at(HOST, SHM)) {
                End end = End.on(device);
                end.queuePair().beginConnect(addressOf(arguments[0]), new byte[0], PATIENCE);
                System.out.println("connecting");
                end.queuePair().finishConnect();
            }
        }
    }

    private static InetSocketAddress addressOf(String port) {
        return new InetSocketAddress(HOST, Integer.parseInt(port));
    }

    /** The sockets and ring files of a port at 127.0.0.1. */
    private static List<String> filesOf(String port) {
        return Stream.of(new File("/dev/shm").list())
                .filter(name -> name.matches("verbena-\\d+-" + port + "-7f000001-.*"))
                .toList();
    }

    @Test
    void itNeedsNoJvmFlagPrintsNoWarningAndLeavesNoFile() throws Exception {
        ChildJvm server = fabric.own(new ChildJvm(Server.class));
        String port = server.readLine();

        try (Connection connection = fabric.client().connect(addressOf(port))) {
            connection.send(new byte[] {1, 2, 3});
            assertThat(connection.receive(PATIENCE)).containsExactly(1, 2, 3);
        }

        assertThat(server.finish()).isEmpty();
        assertThat(filesOf(port)).isEmpty();
    }

    @Test
    void aKilledPeerEndsAnIdleConnectionAndItsPortIsFreeAtOnce() throws Exception {
        Pair bystander = fabric.pair();
        ChildJvm server = fabric.own(new ChildJvm(Server.class));
        InetSocketAddress address = addressOf(server.readLine());
        End end = End.on(fabric.client());
        end.queuePair().connect(address, new byte[0], PATIENCE);

        server.kill();

        assertThat(end.assertEnds(Cause.PEER_UNREACHABLE).facts())
                .containsExactly("The peer's process ended without closing the connection.");
        assertThatThrownBy(() -> fabric.client().connect(address)).hasMessageContaining("Nothing listens");
        assertThat(fabric.server().listen(address.getPort()).address()).isEqualTo(address);
        bystander.assertWorks();
    }

    @Test
    void theNextStartRemovesWhatBothEndsLeftWhenTheyWereKilledDuringSetUp() throws Exception {
        ChildJvm server = fabric.own(new ChildJvm(Server.class));
        String port = server.readLine();
        server.freeze();
        ChildJvm client = fabric.own(new ChildJvm(Client.class, List.of(), port));
        assertThat(client.readLine()).isEqualTo("connecting");
        client.kill();
        assertThat(filesOf(port)).as("the socket and the ring file").hasSize(2);
        server.kill();

        Device.at(HOST, SHM).close();

        assertThat(filesOf(port)).isEmpty();
    }
}
