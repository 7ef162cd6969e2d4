package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command's data goes through the real standard streams, so those tests start processes. */
class CatCommandTest {
    @AutoClose
    private final Jvms jvms = new Jvms();

    @TempDir
    private Path folder;

    private static ProcessBuilder cat(String arguments) {
        return new ProcessBuilder(Jvms.command("cat " + arguments));
    }

    /** A process, and what it prints to standard error. */
    private record Cat(Process process, Output log) {
        String address() throws InterruptedException {
            return log.await(Pattern.compile("listening on (\\S+)\\R")).group(1);
        }

        void awaitExit(int status) throws InterruptedException {
            assertThat(Jvms.exitStatus(process)).as(log.toString()).isEqualTo(status);
        }
    }

    private Cat start(ProcessBuilder builder) throws IOException {
        Process process = jvms.start(builder);
        return new Cat(process, Output.of(process.errorReader()));
    }

    private ProcessBuilder withFiles(ProcessBuilder builder, String name, int inputBytes) throws IOException {
        byte[] input = new byte[inputBytes];
        new SplittableRandom(inputBytes).nextBytes(input);
        return builder.redirectInput(
                        Files.write(folder.resolve(name + ".in"), input).toFile())
                .redirectOutput(folder.resolve(name + ".out").toFile());
    }

    @ParameterizedTest
    @CsvSource({"iwarp, 9000000, 7000001", "iwarp, 0, 5", "roce, 2000000, 3000001", "shm, 9000000, 7000001"})
    void eachEndPrintsTheOthersInput(String provider, int serverBytes, int clientBytes) throws Exception {
        // RoCE has one UDP port an address, which another test run may hold at 127.0.0.1.
        String host = "127.6." + ProcessHandle.current().pid() % 256 + ".1";
        Cat server = start(withFiles(cat("--listen " + host + ":0 --provider " + provider), "server", serverBytes));
        Cat client = start(withFiles(cat(server.address() + " --provider " + provider), "client", clientBytes));

        client.awaitExit(0);
        server.awaitExit(0);

        assertThat(Files.mismatch(folder.resolve("server.in"), folder.resolve("client.out")))
                .isEqualTo(-1);
        assertThat(Files.mismatch(folder.resolve("client.in"), folder.resolve("server.out")))
                .isEqualTo(-1);
    }

    @Test
    void aServerThatIsStoppedEndsCleanlyButItsCallerSeesAReset() throws Exception {
        Cat server = start(cat("--listen :0"));
        Cat client = start(cat(server.address()));
        server.process().outputWriter().append("part\n").flush();
        assertThat(client.process().inputReader().readLine()).isEqualTo("part");

        server.process().toHandle().destroy();

        server.awaitExit(0);
        client.awaitExit(1);
        client.log().await(Pattern.compile("Connection reset"));
    }

    @Test
    void anOutputThatIsClosedIsNamedAndFailsBothEnds() throws Exception {
        Cat server = start(withFiles(cat("--listen :0"), "server", 9_000_000));
        Cat client = start(cat(server.address()));

        client.process().getInputStream().close();

        client.awaitExit(1);
        client.log().await(Pattern.compile("Cannot write standard output"));
        server.awaitExit(1);
    }

    @Test
    void aServerCanBeStoppedBeforeAnyoneCallsAndItsPortThenRefuses() throws Exception {
        Run server = Run.start("cat --listen :0");
        String address = server.address();
        server.close();
        server.awaitExit(0);

        assertThat(Run.exiting(1, "cat " + address).err()).contains("Connection refused", "[connection-rejected]");
    }

    @ParameterizedTest
    @CsvSource({
        "cat, Give an address",
        "cat :1 --listen :0, not both",
        "cat :1 --json, --json does not apply",
        "cat :1 --timeout 0, more than 0",
        "cat --listen :0 --timeout 1, is for a client"
    })
    void wrongUsageIsExplained(String arguments, String reason) throws Exception {
        assertThat(Run.exiting(2, arguments).err()).contains(reason);
    }
}
