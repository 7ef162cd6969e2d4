package dev.verbena.acceptance.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** One process under the {@link RunProcess}, with its output in files. */
final class NativeProgram implements AutoCloseable {
    /** It is less than {@link ClientThreads#HANG}, because this failure can show the program's output. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final int SHOWN_CHARACTERS = 1000;
    private static final int KILLED_STATUS = 128 + 9;

    interface Condition {
        boolean holds() throws IOException;
    }

    private final RunProcess run;
    private final String command;
    private final Path output;

    /** In the same file, an error could land in the middle of a line of the buffered output. */
    private final Path errors;

    private final long pid;

    /** It is empty if the program had ended before it could be looked up. */
    private final Optional<ProcessHandle> process;

    NativeProgram(RunProcess run, String name, String command) throws IOException, SoakFailure {
        this.run = run;
        this.command = command;
        output = Files.writeString(run.folder().resolve(name + ".out"), "");
        errors = Files.writeString(run.folder().resolve(name + ".err"), "");
        pid = run.ask("%1$s >%2$s.out 2>%2$s.err </dev/null & echo $!".formatted(command, name));
        process = ProcessHandle.of(pid);
    }

    boolean isAlive() {
        return process.filter(ProcessHandle::isAlive).isPresent();
    }

    /** Its standard output, and then its standard error. */
    String output() throws IOException {
        return Files.readString(output, ISO_8859_1) + "\n" + Files.readString(errors, ISO_8859_1);
    }

    /** Waits until it has called {@code read} so often. A program that waits for events reads once for each. */
    void awaitReadCalls(int count) throws IOException, InterruptedException, SoakFailure {
        awaitWhileAlive("it has had " + count + " events", () -> ProcFiles.readCalls(process.orElseThrow()) >= count);
    }

    void awaitWhileAlive(String what, Condition condition) throws IOException, InterruptedException, SoakFailure {
        await(what, () -> !isAlive() || condition.holds());
        if (!isAlive()) {
            throw failure("ended before " + what);
        }
    }

    void await(String what, Condition condition) throws IOException, InterruptedException, SoakFailure {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.holds()) {
            if (System.nanoTime() - deadline > 0) {
                throw failure("hangs before " + what);
            }
            Thread.sleep(10);
        }
    }

    void awaitSuccess() throws IOException, InterruptedException, SoakFailure {
        awaitStatus(0);
    }

    /** Sends SIGKILL, which must be what ends it. */
    void kill() throws IOException, InterruptedException, SoakFailure {
        close();
        awaitStatus(KILLED_STATUS);
    }

    private void awaitStatus(int expected) throws IOException, InterruptedException, SoakFailure {
        long status = awaitEnd();
        if (status != expected) {
            throw failure("ended with status " + status + ", and not " + expected);
        }
    }

    /** Returns its status. The shell is asked only when it need not wait, since other threads share it. */
    long awaitEnd() throws IOException, InterruptedException, SoakFailure {
        await("its end", () -> !isAlive());
        return run.ask("wait " + pid + "; echo $?");
    }

    SoakFailure failure(String what) throws IOException {
        String text = output();
        return run.failure("'%s' %s. Its output ends with:%n%s"
                .formatted(command, what, text.substring(Math.max(0, text.length() - SHOWN_CHARACTERS))));
    }

    /** Sends SIGKILL, if it has not ended. */
    @Override
    public void close() {
        process.ifPresent(ProcessHandle::destroyForcibly);
    }
}
