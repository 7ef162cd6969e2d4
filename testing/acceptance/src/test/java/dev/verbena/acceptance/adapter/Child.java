package dev.verbena.acceptance.adapter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process of the run, with its output in files. Closing it kills it and its descendants. */
final class Child implements AutoCloseable {
    static final String CRASH_LOG = ".hs_err_pid";

    /** The statuses after SIGHUP, SIGINT and SIGTERM. */
    private static final Set<Integer> SIGNALLED = Set.of(129, 130, 143);

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration SIGNAL_DELAY = Duration.ofSeconds(3);
    private static final int KILL_SECONDS = 10;

    private final Children owner;
    private final Path files;
    private final Process process;

    /** @param files how the names of its files begin */
    Child(Children owner, List<String> command, Path files) throws IOException {
        this.owner = owner;
        this.files = files;
        process = new ProcessBuilder(command)
                .redirectOutput(file(".out").toFile())
                .redirectError(file(".err").toFile())
                .start();
        process.getOutputStream().close();
    }

    /** Returns whether it has ended within the time. */
    boolean await(Duration time) throws StoppedException {
        long deadline = System.nanoTime() + time.toNanos();
        while (process.isAlive() && System.nanoTime() - deadline < 0) {
            owner.pause(POLL);
        }
        boolean ended = !process.isAlive();
        // Ctrl-C reaches the children too, and one may die before this JVM hears of it. That is no crash.
        owner.pause(ended && SIGNALLED.contains(status()) ? SIGNAL_DELAY : Duration.ZERO);
        return ended;
    }

    boolean isAlive() {
        return process.isAlive();
    }

    int status() {
        return process.exitValue();
    }

    String output() throws IOException {
        return Texts.read(file(".out"));
    }

    String errors() throws IOException {
        return Texts.read(file(".err"));
    }

    /** The hs_err files of its JVM, and of any JVM that inherited its flags. */
    List<Path> crashLogs() throws IOException {
        String start = files.getFileName() + CRASH_LOG;
        try (Stream<Path> all = Files.list(files.getParent())) {
            return all.filter(file -> file.getFileName().toString().startsWith(start))
                    .sorted()
                    .toList();
        }
    }

    List<ProcessHandle> processes() {
        return Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
    }

    private Path file(String suffix) {
        return Path.of(files + suffix);
    }

    /** The wait is bounded, since a process that is stuck in a driver outlives even SIGKILL. */
    @Override
    public void close() {
        List<ProcessHandle> all = process.isAlive() ? processes() : List.of();
        all.forEach(ProcessHandle::destroyForcibly);
        for (ProcessHandle each : all) {
            var _ = each.onExit()
                    .completeOnTimeout(each, KILL_SECONDS, TimeUnit.SECONDS)
                    .join();
        }
    }
}
