package dev.verbena.cli;

import static dev.verbena.cli.Images.MIB;
import static dev.verbena.cli.Images.random;
import static dev.verbena.cli.Jvms.exitStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.cli.args.TargetName;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.SrpInitiator;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What shows only in a process of its own: locks, signals, pipes and terminals. */
@Tag("extended")
class DiskProcessTest {
    @AutoClose
    private final Jvms jvms = new Jvms();

    @TempDir
    Path folder;

    @Test
    void anImageIsLockedWhileServedGivesSpaceBackAndIsFreeAfterSigterm() throws Exception {
        Path image = Files.write(folder.resolve("disk.img"), random(4 * MIB));
        Jvms.Listening target = jvms.serve("target " + image + " --listen :0");

        assertThat(Run.exiting(1, "target " + image + " --listen :0").err()).contains("another process has locked it");
        Run.exiting(1, "target " + image + " --listen :0 --read-only");
        assertThat(Run.exiting(1, "disk read " + target.address() + " " + image).err())
                .contains("is locked");
        try (SrpInitiator initiator =
                SrpInitiator.connect(TargetName.parse(target.address()).resolve())) {
            initiator.disk(0).unmap(512, 4 * MIB - 512);

            target.process().toHandle().destroy();
            assertThat(exitStatus(target.process())).isZero();
        }

        assertThat(Images.bytesOnDisk(image)).isLessThan(MIB);
        assertThat(Arrays.mismatch(
                        Files.readAllBytes(image), Arrays.copyOf(Arrays.copyOf(random(4 * MIB), 512), 4 * MIB)))
                .isEqualTo(-1);
        BlockDevice.open(image).close();
    }

    @Test
    void dataGoesThroughPipesAndTooMuchOfItIsAFailure() throws Exception {
        byte[] data = random(2 * MIB + 1);
        try (Run target = Run.start("target --memory 2m --listen :0")) {
            Process writer = jvms.start("disk write --yes " + target.address() + " -");
            try (OutputStream pipe = writer.getOutputStream()) {
                pipe.write(data);
            }
            assertThat(writer.errorReader().readAllAsString()).contains("goes on past the 2,097,152 bytes");
            assertThat(exitStatus(writer)).isEqualTo(1);

            Process reader = jvms.start("disk read " + target.address() + " -");

            assertThat(Arrays.mismatch(reader.getInputStream().readAllBytes(), Arrays.copyOf(data, 2 * MIB)))
                    .isEqualTo(-1);
            assertThat(reader.errorReader().readAllAsString())
                    .startsWith("Copied")
                    .doesNotContain("\033");
            assertThat(exitStatus(reader)).isZero();
        }
    }

    @Test
    void aTargetThatStaysAwayFailsTheLoadInPlainWords() throws Exception {
        Path image = folder.resolve("disk.img");
        Process load;
        try (Run target = Run.start("target " + image + " --create 4k --listen 127.0.0.45:0")) {
            load = jvms.start("disk load --yes --rw write --warmup 0 --seconds 600 --timeout 2 " + target.address());
            while (load.isAlive() && Arrays.equals(Files.readAllBytes(image), new byte[4096])) {
                load.waitFor(Duration.ofMillis(20));
            }
        }

        assertThat(load.errorReader().readAllAsString()).startsWith("verbena: ").doesNotContain("INFO", "Exception");
        assertThat(exitStatus(load)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"y, 0, 100%", "'', 1, Nothing was written"})
    void onATerminalItAsksFirstAndShowsItsProgress(String answer, int status, String shown) throws Exception {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "util-linux's script makes the terminal");
        Path image = Files.write(folder.resolve("disk.img"), new byte[512]);
        Path file = Files.write(folder.resolve("file"), random(512));
        try (Run target = Run.start("target " + image + " --serial mine --listen :0 --state " + folder)) {
            String command = Jvms.command("disk write " + target.address() + " " + file).stream()
                    .collect(Collectors.joining("' '", "'", "'"));
            var builder = new ProcessBuilder("script", "--quiet", "--return", "--command", command, "/dev/null");
            builder.environment().put("TERM", "xterm");
            Process terminal = jvms.start(builder);
            Output screen = Output.of(terminal.inputReader());
            screen.await(Pattern.compile("Overwrite 512 B .* serial mine\\)\\? \\[y/N]"));

            terminal.outputWriter().append(answer).append('\n').flush();

            screen.await(Pattern.compile(shown));
            assertThat(exitStatus(terminal)).isEqualTo(status);
        }
        assertThat(image).hasBinaryContent(status == 0 ? random(512) : new byte[512]);
    }
}
