package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The commands with {@code --provider shm}. */
class ShmCommandsTest {
    @Test
    void aPingReachesAWildcardListener() throws Exception {
        try (Run server = Run.start("ping --provider shm --listen 0.0.0.0:0")) {
            String address = "127.0.0.1:" + server.socketAddress().getPort();
            Run client = Run.exiting(0, "ping " + address + " --provider shm --count 3 --size 60000");

            assertThat(client.out()).contains("3 rounds of 60000 bytes");
            server.awaitLog(": 3 rounds");
        }
    }

    @Test
    void benchRunsItsStandardSetWithItsOwnPeer() throws Exception {
        assertThat(Run.exiting(0, "bench --provider shm --seconds 0.05").out())
                .contains("shm to 127.0.0.1", "data checked", "send", "write", "read")
                .doesNotContain("CRC");
    }

    @Test
    void aFileGoesToATargetsDiskAndBack(@TempDir Path folder) throws Exception {
        byte[] data = new byte[4 << 20];
        new SplittableRandom(1).nextBytes(data);
        Path file = Files.write(folder.resolve("file"), data);
        Path back = folder.resolve("back");

        try (Run target = Run.start("target --provider shm --memory 4m --listen 127.0.0.1:0")) {
            Run.exiting(0, "disk write --yes --provider shm " + target.address() + " " + file);
            Run.exiting(0, "disk read --provider shm --no-crc " + target.address() + " " + back);
        }

        assertThat(Files.mismatch(file, back)).isEqualTo(-1);
    }

    @Test
    void devicesListsItWithIwarpsTransport() throws Exception {
        JsonNode provider =
                Run.exiting(0, "devices --json --provider shm").json().at("/providers/0");

        assertThat(provider.required("name").asString()).isEqualTo("shm");
        assertThat(provider.at("/devices/0/transport").asString()).isEqualTo("iwarp");
        assertThat(provider.at("/devices/0/usable").asBoolean()).isTrue();
    }

    @Test
    void itHasNoMtu() throws Exception {
        assertThat(Run.exiting(2, "bench --provider shm --mtu 1024").err()).contains("shared memory has no MTU");
    }
}
