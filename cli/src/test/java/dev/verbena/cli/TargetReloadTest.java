package dev.verbena.cli;

import static dev.verbena.cli.TargetFile.LOOPBACK;
import static dev.verbena.cli.TargetFile.sizesAt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.args.Address;
import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.Direction;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.SrpInitiator;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** SIGHUP, sent to a target in a process of its own. */
@Tag("extended")
@EnabledOnOs({OS.LINUX, OS.MAC})
class TargetReloadTest {
    private static final long MIB = 1 << 20;

    private final Jvms jvms = new Jvms();

    @TempDir
    Path folder;

    private TargetFile file;
    private Jvms.Listening target;

    @BeforeEach
    void makeImages() throws IOException {
        file = TargetFile.in(folder);
        for (String name : List.of("a", "b", "c")) {
            resize(name, MIB);
        }
    }

    @AfterEach
    void endProcesses() {
        jvms.close();
    }

    @Test
    void aLunIsAddedGrownAndRemovedWhileAnotherIsUnderLoad() throws Exception {
        target = jvms.serve(file.write(LOOPBACK, "0 a").command());
        Run load = Run.start("disk load " + target.address()
                + " --yes --rw randrw --verify --depth 2 --warmup 0 --seconds 600 --json");
        try (load) {
            long deadline = System.nanoTime() + Run.DEADLINE.toNanos();
            while (file.status().at("/luns/0/writes").asLong() == 0) {
                assertThat(deadline - System.nanoTime()).as(load.err()).isPositive();
            }
            file.write(LOOPBACK, "0 a", "4 new create='2m'");
            assertThat(reload()).contains("LUN 4: ", "was created", "Reloaded");
            assertThat(sizesAt(target.address())).isEqualTo(Map.of(0, MIB, 4, 2 * MIB));

            resize("new", 3 * MIB);
            assertThat(reload()).contains("LUN 4 has grown from 2 MiB to 3 MiB");
            assertThat(sizesAt(target.address())).isEqualTo(Map.of(0, MIB, 4, 3 * MIB));

            file.write(LOOPBACK, "0 a");
            assertThat(reload()).contains("LUN 4 is removed");
            assertThat(sizesAt(target.address())).isEqualTo(Map.of(0, MIB));
        }

        assertThat(load.awaitExit(0).json().at("/counters/reconnects").asLong()).isZero();
        assertThat(isLocked("a")).isTrue();
        assertThat(isLocked("new")).isFalse();
    }

    @Test
    void aReloadThatIsRefusedChangesNothingAndSaysWhy() throws Exception {
        target = jvms.serve(file.write(LOOPBACK, "0 a", "1 b").command());
        String fresh = "7 new create='1m'";
        String closed = LOOPBACK + "\nallow = []";

        assertRefused(file.write("listen = [", "0 a"), "not valid TOML");
        assertRefused(file.write(closed, "0 a", fresh, "8 none"), "no such file");
        assertRefused(file.write(closed, "0 b", "1 a", fresh), "which was LUN 1");
        assertRefused(file.write(closed, "0 a", "1 c", fresh), "LUN 1 was");
        assertRefused(file.write(closed, "0 a", "2 b", fresh), "is being served as LUN 1");
        assertRefused(file.write(closed, "0 a", "1 b block-size=4096"), "had blocks of 512");
        assertRefused(file.write(closed, "0 a", "1 b read-only=true"), "line 10: read-only cannot change");
        assertRefused(file.write(closed, "0 a", "1 b write-through=true"), "write-through cannot change");
        assertRefused(file.write(closed, "0 a", "1 b serial='new'"), "serial cannot change");
        assertRefused(file.write(closed + "\nserial = 'new'", "0 a"), "line 3: The target's serial can change only");
        assertRefused(file.write(closed + "\nprovider = 'shm'", "0 a"), "provider can change only");
        try (BlockDevice _ = BlockDevice.open(folder.resolve("c"))) {
            assertRefused(file.write(closed, "0 a", fresh, "8 c"), "in use");
        }
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            String listen = "listen = ['127.0.0.2:0', ':" + taken.getLocalPort() + "']";
            assertRefused(file.write(listen, "0 a", fresh), "[address-in-use]");
        }
        Files.delete(file.path());
        assertThat(reload()).contains("is refused", "no such file");

        assertThat(List.of("a", "b"))
                .allSatisfy(name -> assertThat(isLocked(name)).isTrue());
        file.write(LOOPBACK, "0 a", "1 b", "7 c");
        assertThat(reload()).as("a refused reload reserves no number").contains("Reloaded");
        assertThat(file.status().at("/last_reload/applied").asBoolean()).isTrue();
    }

    private void assertRefused(TargetFile changed, String cause) throws Exception {
        assertThat(reload()).contains("is refused");

        JsonNode status = changed.status();
        assertThat(status.at("/last_reload/error").asString()).contains(cause);
        assertThat(status.get("targets").findValuesAsString("address")).containsExactly(target.address());
        assertThat(sizesAt(target.address())).containsOnlyKeys(0, 1);
        assertThat(folder.resolve("new")).doesNotExist();
    }

    @Test
    void allowListsAndAddressesChange() throws Exception {
        target = jvms.serve(file.write(LOOPBACK, "0 a", "1 b").command());

        file.write("listen = [':0', '127.0.0.2:0']\nallow = '127.0.1.0/24'", "0 a", "1 b allow='127.0.1.8'");
        assertThat(reload()).contains("listening on 127.0.0.2:");
        String second = file.status().at("/targets/1/address").asString();
        Run.exiting(1, "disk info --bind 127.0.2.8 " + second);
        assertThat(sizesAt(second + " --bind 127.0.1.8")).containsOnlyKeys(0, 1);
        assertThat(sizesAt(target.address() + " --bind 127.0.1.9")).containsOnlyKeys(0);

        file.write("listen = '127.0.0.2:0'", "0 a", "1 b");
        assertThat(reload()).contains("no longer listens at " + target.address());
        Run.exiting(1, "disk info " + target.address());
        assertThat(sizesAt(second)).containsOnlyKeys(0, 1);
    }

    @Test
    void theIdentityAndRetiredNumbersOutliveNewLunsAndAKill() throws Exception {
        target = jvms.serve(file.write(LOOPBACK, "2 b").command());
        String identity = identity();
        file.write(LOOPBACK, "0 a");
        assertThat(reload()).contains("Reloaded");
        assertThat(identity()).isEqualTo(identity);

        target.process().destroyForcibly().waitFor();
        assertThat(folder.resolve("state/status")).isNotEmptyDirectory();
        assertThat(Run.exiting(1, file.command() + " --status").err()).contains("No target runs");
        target = jvms.serve(file.command());

        assertThat(identity()).isEqualTo(identity);
        file.write(LOOPBACK, "0 a", "2 c");
        assertThat(reload()).contains("is refused");
        assertThat(file.status().at("/last_reload/error").asString()).contains("LUN 2 was");
        file.write(LOOPBACK, "0 a", "2 b read-only=true");
        assertThat(reload()).contains("Reloaded");
    }

    @Test
    void reservationsAreKeptInTheStateFolderAndADamagedFileRefusesTheReload() throws Exception {
        target =
                jvms.serve(file.write(LOOPBACK, "0 a", "1 b", "2 c serial='db'").command());
        try (SrpInitiator host = SrpInitiator.connect(
                TargetAddress.of(Address.parse(target.address()).resolve(0)))) {
            // PERSISTENT RESERVE OUT: REGISTER the key a1 with APTPL, and RESERVE as Write Exclusive.
            reserveOut(host.disk(2), "0000", "0000000000000000" + "00000000000000a1" + "0000000001000000");
            reserveOut(host.disk(2), "0101", "00000000000000a1" + "0000000000000000" + "0000000000000000");
        }
        file.write(LOOPBACK, "0 a", "1 b");
        assertThat(reload()).contains("LUN 2 is removed");
        Path saved = folder.resolve("state/reservations/db.reservations");
        byte[] intact = Files.readAllBytes(saved);
        Files.writeString(saved, "damaged");

        assertRefused(file.write(LOOPBACK, "0 a", "1 b", "2 c serial='db'"), "db.reservations");

        Files.write(saved, intact);
        assertThat(reload()).contains("Reloaded");
        assertThat(file.status().at("/luns/2/reservations/registrants/0/key").asString())
                .isEqualTo("0xa1");
        assertThat(Run.exiting(0, file.command() + " --status").out())
                .containsPattern("2 +0xa1 +write-exclusive +yes ");
    }

    private static void reserveOut(RemoteDisk disk, String actionAndType, String parameters) throws IOException {
        byte[] cdb = HexFormat.of().parseHex("5f" + actionAndType + "00000000001800");
        disk.execute(cdb, Direction.OUT, MemorySegment.ofArray(HexFormat.of().parseHex(parameters)));
    }

    private String identity() throws Exception {
        return file.status().at("/targets/0/add_target").asString().replaceFirst("dest=.*", "");
    }

    @Test
    void aServedImageStaysTheFileThatWasOpened() throws Exception {
        target = jvms.serve(file.write(LOOPBACK, "0 a", "1 b").command());
        Files.move(folder.resolve("a"), folder.resolve("renamed"));
        resize("c", 2 * MIB);
        Files.move(folder.resolve("c"), folder.resolve("b"), StandardCopyOption.REPLACE_EXISTING);

        file.write(LOOPBACK, "0 renamed", "1 b");

        assertThat(reload())
                .contains("LUN 1 is still the disk that was opened", "Reloaded")
                .doesNotContain("LUN 0");
        assertThat(sizesAt(target.address())).isEqualTo(Map.of(0, MIB, 1, MIB));
        assertThat(isLocked("renamed")).isTrue();
    }

    @Test
    void aServedImageThatHasLostItsPathDoesNotStopAReload() throws Exception {
        target = jvms.serve(file.write(LOOPBACK, "0 a", "1 b").command());
        Files.delete(folder.resolve("b"));

        file.write(LOOPBACK, "0 a", "1 b", "2 c");

        assertThat(reload()).contains("LUN 1 is still the disk that was opened", "Reloaded");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theJournalGetsNoTimeButAStreamThatOnlyInheritsItsVariableDoes() throws Exception {
        String ownStream = "$(stat -L -c %d:%i /proc/$$/fd/2)";

        assertThat(firstLogLine(ownStream)).startsWith("LUN 0: ");
        assertThat(firstLogLine("1:2")).matches("\\d{4}-\\S+ LUN 0: .*");
    }

    private String firstLogLine(String journalStream) throws Exception {
        List<String> command =
                new ArrayList<>(List.of("sh", "-c", "JOURNAL_STREAM=" + journalStream + " exec \"$@\"", "sh"));
        command.addAll(Jvms.command("target --memory 1m --listen :0 --state " + folder));
        Output log = Output.of(jvms.start(new ProcessBuilder(command)).errorReader());
        return log.await(Pattern.compile("(.*LUN 0: .*)\\R")).group(1);
    }

    @Test
    void withNoFileAndUnderNohupItReadsTheSizesAgain() throws Exception {
        List<String> command = new ArrayList<>(List.of("nohup"));
        command.addAll(Jvms.command("target @/a @/b --listen :0 --state @".replace("@", folder.toString())));
        Process process = jvms.start(new ProcessBuilder(command));
        Output log = Output.of(process.errorReader());
        target = new Jvms.Listening(
                process, log.await(Pattern.compile("listening on (\\S+)\\R")).group(1), log);
        resize("a", 2 * MIB);
        resize("b", MIB / 2);

        assertThat(reload()).contains("LUN 0 has grown", "LUN 1 keeps its size of 1 MiB");

        assertThat(sizesAt(target.address())).isEqualTo(Map.of(0, 2 * MIB, 1, MIB));
        process.toHandle().destroy();
        log.await(Pattern.compile("/b could not be flushed"));
        assertThat(Jvms.exitStatus(process)).isEqualTo(1);
    }

    /** Sends the signal, and returns what the target logs until it has dealt with it. */
    private String reload() throws Exception {
        int before = target.log().toString().length();
        Process kill =
                new ProcessBuilder("sh", "-c", "kill -HUP " + target.process().pid()).start();
        assertThat(Jvms.exitStatus(kill)).isZero();
        return target.log()
                .await(Pattern.compile("(?s)\\A.{" + before + "}(.*?(Reloaded|is refused|read again)[^\n]*\n.*)"))
                .group(1);
    }

    private void resize(String image, long bytes) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(folder.resolve(image).toFile(), "rw")) {
            open.setLength(bytes);
        }
    }

    private boolean isLocked(String image) throws IOException {
        try (FileChannel open = FileChannel.open(folder.resolve(image), StandardOpenOption.WRITE)) {
            return open.tryLock() == null;
        }
    }
}
