package dev.verbena.acceptance.roce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.acceptance.footprint.ChildJvm;
import dev.verbena.soft.RoceProvider;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Software RoCE on Linux's own calls, over loopback. This JVM has native access. */
@EnabledOnOs(OS.LINUX)
class NativePathTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int BYTES = 300_001;

    @ParameterizedTest(name = "MTU {0}")
    @ValueSource(ints = {256, 1024, 4096})
    void writesAndReadsUseGsoAndGroAndEachEndCapturesGoodIcrcs(int mtu, @TempDir Path folder) throws Exception {
        DeviceOptions options = Hosts.ROCE.withMtu(mtu);
        List<Path> files = List.of(folder.resolve("client.pcap"), folder.resolve("server.pcap"));
        List<InetAddress> hosts = List.of(Hosts.any(), Hosts.any());
        try (Device client = Device.at(hosts.get(0), options.withCapture(files.get(0)));
                Device server = Device.at(hosts.get(1), options.withCapture(files.get(1)))) {
            writeAndReadBack(client, server);

            for (Device device : List.of(client, server)) {
                assertThat(device.counters().get("gso_frames_sent")).isPositive();
                assertThat(device.counters().get("gro_frames_received")).isPositive();
            }
        }
        for (Path file : files) {
            for (InetAddress host : hosts) {
                assertThat(CapturedIcrcs.assertAllRight(file, host)).contains(0, 1, 2);
            }
        }
    }

    /** The host has one such address, so the devices share a socket, and hand each other their packets. */
    @Test
    void ipv6UsesGsoToo(@TempDir Path folder) throws Exception {
        InetAddress address = InetAddress.ofLiteral("::1");
        assumeTrue(NetworkInterface.getByInetAddress(address) != null, "This host lacks the address ::1");
        Path file = folder.resolve("both.pcap");
        try (Device client = Device.at(address, Hosts.ROCE.withCapture(file));
                Device server = Device.at(address, Hosts.ROCE.withProgressGroups(2))) {
            writeAndReadBack(client, server);

            assertThat(client.counters().get("gso_frames_sent")).isPositive();
            assertThat(server.counters().get("gso_frames_sent")).isPositive();
        }
        CapturedIcrcs.assertAllRight(file, address);
    }

    @Tag("extended")
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            --illegal-native-access=warn                                   | on the JDK's sockets          | false
            --illegal-native-access=deny                                   | on the JDK's sockets          | false
            --enable-native-access=ALL-UNNAMED                             | in batches on native sockets | true
            --enable-native-access=ALL-UNNAMED -Dverbena.roce.native=false | on the JDK's sockets          | false
            """, quoteCharacter = '"')
    void theProviderSaysWhichPathItTakesAndTheJvmWarnsOfNothing(String flags, String path, boolean gso)
            throws Exception {
        try (ChildJvm child = new ChildJvm(Probe.class, List.of(flags.split(" ")))) {
            assertThat(child.finish()).contains(path, "used GSO: " + gso).doesNotContain("WARNING");
        }
    }

    /** Prints the providers' descriptions, and whether a transfer used GSO. */
    static final class Probe {
        private Probe() {}

        static void main() throws Exception {
            try (Device client = Device.at(Hosts.any(), Hosts.ROCE);
                    Device server = Device.at(Hosts.any(), Hosts.ROCE)) {
                writeAndReadBack(client, server);
                System.out.println(new RoceProvider().report().summary());
                System.out.println("used GSO: " + (client.counters().get("gso_frames_sent") > 0));
            }
        }
    }

    private static void writeAndReadBack(Device client, Device server) throws Exception {
        byte[] data = new byte[BYTES];
        new Random(BYTES).nextBytes(data);
        MemoryRegion source = client.allocate(BYTES);
        source.memory().asByteBuffer().put(data);
        MemoryRegion sink = client.allocate(BYTES, Access.values());
        MemoryRegion remote = server.allocate(BYTES, Access.values());
        try (Listener listener = server.listen(0);
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Future<Connection> accepted =
                    threads.submit(() -> listener.take(PATIENCE).accept());
            try (Connection connection = client.connect(listener.address());
                    Connection _ = accepted.get()) {
                connection.write(source, remote.remote());
                connection.read(remote.remote(), sink);
            }
        }
        assertThat(sink.memory().toArray(JAVA_BYTE)).isEqualTo(data);
        assertThat(client.counters()).containsEntry("crc_errors", 0L);
        assertThat(server.counters()).containsEntry("crc_errors", 0L);
    }
}
