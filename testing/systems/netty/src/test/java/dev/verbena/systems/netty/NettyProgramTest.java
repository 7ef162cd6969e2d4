package dev.verbena.systems.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.systems.harness.RunningProcess;
import dev.verbena.systems.harness.SystemRun;
import dev.verbena.systems.harness.SystemTest;
import dev.verbena.systems.harness.Transport;
import io.netty.channel.epoll.Epoll;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A file is echoed between two processes. */
@SystemTest
class NettyProgramTest {
    private static final int SIZE = 20_000_001;

    @Test
    void aProgramThatPrefersEpollGoesOverShmUnderTheAgent(SystemRun run) throws Exception {
        Epoll.ensureAvailability();

        echo(run, run.agentFlags(Transport.SHM), FileEcho.class);

        run.report().assertAllOver(Transport.SHM, 2L * SIZE, 2L * SIZE);
    }

    @Test
    void aProgramThatGivesNettyTheProviderGoesOverShmWithNoAgent(SystemRun run) throws Exception {
        List<String> withOurLibraries = List.of("-cp", System.getProperty("java.class.path"));

        assertThat(echo(run, withOurLibraries, FileEchoOnProvider.class))
                .contains("over shm sent " + SIZE + " received " + SIZE);
    }

    /** Returns the client's output. */
    private static String echo(SystemRun run, List<String> flags, Class<?> program) throws Exception {
        byte[] data = new byte[SIZE];
        new Random(1).nextBytes(data);
        Files.write(run.folder().resolve("sent"), data);

        RunningProcess server = run.start("server", SystemRun.java(flags, program.getName()), Map.of());
        String port = server.awaitOutput("^\\d+$").group();
        String output = run.start(
                        "client", SystemRun.java(flags, program.getName(), port, "sent", "received"), Map.of())
                .awaitSuccess();
        server.stop();

        assertThat(Files.mismatch(run.folder().resolve("sent"), run.folder().resolve("received")))
                .as("the offset of the first wrong byte")
                .isEqualTo(-1);
        return output;
    }
}
