package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --provider roce} on one host, with no more said. */
class RoceCommandsTest {
    @Test
    void aPingFindsAnAddressOfItsOwn() throws Exception {
        String host = "127.200." + ProcessHandle.current().pid() / 250 % 250 + "."
                + (1 + ProcessHandle.current().pid() % 250);
        try (Run server = Run.start("ping --provider roce --listen " + host + ":0")) {
            Run client = Run.exiting(0, "ping " + server.address() + " --provider roce --count 3 --size 60000");

            assertThat(client.out()).contains("3 rounds of 60000 bytes");
            server.awaitLog(": 3 rounds");
        }
    }

    @Test
    void benchRunsItsStandardSetWithItsOwnPeer() throws Exception {
        assertThat(Run.exiting(0, "bench --provider roce --seconds 0.05").out())
                .contains("roce", "send", "write", "read");
    }

    @Test
    void aClientStepsDownToTheServersMtuAndTheServerLogsIt() throws Exception {
        String host = "127.201." + ProcessHandle.current().pid() / 250 % 250 + "."
                + (1 + ProcessHandle.current().pid() % 250);
        try (Run server = Run.start("ping --provider roce --mtu 512 --listen " + host + ":0")) {
            Run.exiting(0, "ping " + server.address() + " --provider roce --mtu 2048 --count 1 --size 60000");

            server.awaitLog("path MTU of 2048, and this device is set to at most 512");
        }
    }

    @Test
    void anMtuIsOneOfInfinibandsAndNeedsSoftwareRoce() throws Exception {
        assertThat(Run.exiting(2, "ping 127.0.0.1 --provider roce --mtu 1500").err())
                .contains("256, 512, 1024, 2048, 4096", "1500 carries 1024");
        assertThat(Run.exiting(2, "ping 127.0.0.1 --mtu 1024").err()).contains("--mtu is for --provider roce");
        assertThat(Run.exiting(2, "ping --listen 127.0.0.1:0 --provider ibverbs --mtu 1024")
                        .err())
                .contains("--mtu is for --provider roce");
    }

    @Test
    void theIcrcCannotBeTurnedOff() throws Exception {
        assertThat(Run.exiting(2, "bench --provider roce --no-crc").err()).contains("--no-crc is for software iWARP");
    }

    @Test
    void aCaptureNeedsAFolderAndASoftwareProvider(@TempDir Path folder) throws Exception {
        assertThat(Run.exiting(2, "bench --pcap " + folder.resolve("missing/a.pcap"))
                        .err())
                .contains("no folder");
        assertThat(Run.exiting(2, "bench --provider ibverbs --pcap " + folder.resolve("a.pcap"))
                        .err())
                .contains("software providers");
    }
}
