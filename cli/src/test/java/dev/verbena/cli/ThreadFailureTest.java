package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.process.Termination;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failure in any thread of the command's JVM ends the process, with a stack trace and status 1. */
@Tag("extended")
class ThreadFailureTest {
    private final Jvms jvms = new Jvms();

    @AfterEach
    void endProcesses() {
        jvms.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ping --listen :0", "target --memory 1m --listen :0"})
    void aServerStopsWhenAnyThreadDies(String arguments) throws Exception {
        Process server = start(DyingThread.class, arguments);
        Output log = Output.of(server.errorReader());
        log.await(Pattern.compile("listening on"));

        server.getOutputStream().close();

        log.await(Pattern.compile("the thread \"doomed\" failed: java.lang.StackOverflowError\\R\tat "));
        assertThat(Jvms.exitStatus(server)).isEqualTo(1);
    }

    @Test
    void aCommandThatIgnoresItsInterruptIsHalted() throws Exception {
        Process command = start(StuckCommand.class, "");

        assertThat(Jvms.exitStatus(command)).isEqualTo(1);
        assertThat(command.errorReader().readAllAsString()).contains("StackOverflowError");
    }

    @Test
    void anErrorInTheCommandEndsTheProcessThoughOtherThreadsRun() throws Exception {
        Process command = start(FailingCommand.class, "");

        assertThat(Jvms.exitStatus(command)).isEqualTo(1);
        assertThat(command.errorReader().readAllAsString()).contains("OutOfMemoryError: no thread", "\tat ");
    }

    private Process start(Class<?> main, String arguments) throws IOException {
        List<String> command = Jvms.command(arguments);
        command.set(command.indexOf(Verbena.class.getName()), main.getName());
        return jvms.start(new ProcessBuilder(command));
    }

    /** The real command, beside a thread that dies when standard input ends. */
    static final class DyingThread {
        public static void main(String[] args) throws IOException {
            Thread.ofPlatform().name("doomed").start(() -> {
                var _ = IO.readln();
                throw new StackOverflowError();
            });
            Verbena.main(args);
        }
    }

    static final class StuckCommand {
        public static void main(String[] args) {
            Termination.runAndExit(() -> {
                Thread.ofVirtual().start(() -> {
                    throw new StackOverflowError();
                });
                new Semaphore(0).acquireUninterruptibly();
                return 0;
            });
        }
    }

    static final class FailingCommand {
        public static void main(String[] args) {
            Termination.runAndExit(() -> {
                Thread.ofPlatform().start(new Semaphore(0)::acquireUninterruptibly);
                throw new OutOfMemoryError("no thread");
            });
        }
    }
}
