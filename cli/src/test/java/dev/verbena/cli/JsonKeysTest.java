package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.SrpInitiator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The keys that the commands print with {@code --json}, held against their list. Lines are added there, and never taken away. */
@Tag("extended")
class JsonKeysTest {
    private static final Path PROMISED = Path.of("../testing/acceptance/api/json.txt");
    private static final Path SNAPSHOT = Path.of("../doctor/src/test/resources/snapshot-v1.json");
    private static final Path RESERVATIONS =
            Path.of("../srp/src/test/resources/dev/verbena/srp/scsi/version-1.reservations");
    private static final String SERIAL_OF_RESERVATIONS = "fake";

    private final SortedSet<String> printed = new TreeSet<>();

    @TempDir
    Path folder;

    @Test
    void theKeysAreThoseThatWerePromised() throws Exception {
        runVerbsCommands();
        runDiskCommands();
        runDiscovery();
        runHostCommands();

        Path found = Files.write(Path.of("target", "json.txt"), printed);
        List<String> promised = Files.readAllLines(PROMISED);
        assertThat(promised.stream().filter(line -> !printed.contains(line)))
                .as("what was promised and is gone")
                .isEmpty();
        assertThat(printed.stream().filter(line -> !promised.contains(line)))
                .as("what is new. To promise it for good, copy cli/%s to testing/acceptance/api/", found)
                .isEmpty();
    }

    private void runVerbsCommands() throws Exception {
        run("devices", "--provider iwarp");
        try (Run server = Run.start("ping --listen :0")) {
            run("ping", server.address() + " --count 2");
        }
        try (Run server = Run.start("bench --listen :0")) {
            run("bench", server.address() + " --op write --mode bandwidth --size 64 --seconds 0.01");
        }
    }

    private void runDiskCommands() throws Exception {
        Path saved = Files.createDirectories(folder.resolve("state/reservations"));
        Files.copy(RESERVATIONS, saved.resolve(SERIAL_OF_RESERVATIONS + ".reservations"));
        TargetFile file = TargetFile.in(folder)
                .write(
                        TargetFile.LOOPBACK,
                        "0 a create='1m'",
                        "1 b create='1m' serial='" + SERIAL_OF_RESERVATIONS + "'");
        run("target --check", "--config " + file.path());
        try (Run target = Run.start(file.command() + " --json")) {
            String address = target.address();
            add("target", "", target.json());
            run("disk info", address);
            run("disk read", address + " " + folder.resolve("copy"));
            run("disk write", address + " " + folder.resolve("copy") + " --yes");
            run("disk load", address + " --yes --rw randrw --verify --seconds 0.05 --warmup 0");
            try (var _ = SrpInitiator.connect(TargetAddress.of(target.socketAddress()))) {
                run("target --status", "--config " + file.path());
            }
        }
    }

    private void runDiscovery() throws Exception {
        String host = Run.ownLoopbackAddress();
        try (Run target = Run.start("target --memory 1m --provider roce --listen " + host + " --state " + folder)) {
            target.address();
            run("disk discover", host);
        }
    }

    private void runHostCommands() throws Exception {
        Path log = Files.writeString(folder.resolve("job.log"), """
                Jan  4 09:12:40 node1 job: Failed status 12: wr_id 3 syndrom 0x81
                Jan  4 09:12:40 node1 job: Failed status 5: wr_id 4 syndrom 0xf9
                """);
        run("doctor", SNAPSHOT.toString());
        run("explain", log + " --host " + SNAPSHOT);
        run("explain --code", "status=12 vendor=0x81");
    }

    private void run(String command, String arguments) throws Exception {
        add(command, "", Run.exiting(0, command + " " + arguments + " --json").json());
    }

    private void add(String command, String path, JsonNode value) {
        if (value.isArray()) {
            value.forEach(element -> add(command, path + "[]", element));
        }
        value.properties().forEach(property -> {
            String key = path + "." + property.getKey();
            printed.add("verbena " + command + ": " + key);
            add(command, key, property.getValue());
        });
    }
}
