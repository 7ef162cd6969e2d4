package dev.verbena.systems.harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A process of a {@link SystemRun}. A wait that fails shows the end of what the process printed. */
public final class RunningProcess {
    /** How long any one wait may take. It only detects a hang, so it allows for a heavily loaded machine. */
    public static final Duration DEADLINE = Duration.ofMinutes(5);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final int LINES_SHOWN = 60;

    private final String name;
    private final Process process;
    private final Path log;

    /** Noted during each wait, since a process that outlives its parent is no longer found as a descendant. */
    private final Set<ProcessHandle> descendants = ConcurrentHashMap.newKeySet();

    RunningProcess(String name, Process process, Path log) {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Returns the standard output and error so far. */
    public String output() throws IOException {
        return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }

    /** Waits until a complete line of the output contains a match, and returns the first. */
    public MatchResult awaitOutput(String regex) throws IOException, InterruptedException {
        Pattern pattern = Pattern.compile(regex, Pattern.MULTILINE);
        long start = System.nanoTime();
        while (true) {
            boolean ended = !process.isAlive();
            String output = output();
            Matcher matcher = pattern.matcher(output).region(0, output.lastIndexOf('\n') + 1);
            if (matcher.find()) {
                return matcher.toMatchResult();
            }
            if (ended) {
                throw failure("ended with status " + process.exitValue() + " before it printed '" + regex + "'");
            }
            pause(start, "print '" + regex + "'");
        }
    }

    /** Waits for the process to end with status 0, and returns its output. */
    public String awaitSuccess() throws IOException, InterruptedException {
        int status = awaitExit();
        if (status != 0) {
            throw failure("ended with status " + status);
        }
        return output();
    }

    /** Waits for the process to end, and returns its status. */
    public int awaitExit() throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (process.isAlive()) {
            pause(start, "end");
        }
        return process.exitValue();
    }

    /** Closes the standard input, which tells some programs to shut down. */
    public void endInput() throws IOException {
        process.getOutputStream().close();
    }

    /** Sends SIGTERM and waits for the end, so that a JVM has added its connections to the report. */
    public void stop() throws IOException, InterruptedException {
        noteDescendants();
        // Process.destroy would also close the standard input, whose end some programs take as a reason to exit.
        process.toHandle().destroy();
        var _ = awaitExit();
    }

    /** Sends SIGKILL to the process and to those that it started, and waits for the process to end. */
    public void kill() {
        noteDescendants();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    private void pause(long start, String awaited) throws IOException, InterruptedException {
        if (System.nanoTime() - start > DEADLINE.toNanos()) {
            dumpThreads();
            throw failure("did not " + awaited + " within " + DEADLINE.toSeconds() + " s");
        }
        noteDescendants();
        var _ = process.waitFor(POLL_INTERVAL);
    }

    private void noteDescendants() {
        if (process.isAlive()) {
            process.descendants().forEach(descendants::add);
        }
    }

    /** Leaves the stacks of a JVM that hangs beside its log. */
    private void dumpThreads() throws IOException, InterruptedException {
        if (process.info().command().orElse("").endsWith("/java")) {
            String jcmd =
                    Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
            Process dump = new ProcessBuilder(jcmd, Long.toString(process.pid()), "Thread.print")
                    .redirectErrorStream(true)
                    .redirectOutput(log.resolveSibling(name + ".threads").toFile())
                    .start();
            var _ = dump.waitFor(Duration.ofSeconds(30));
            dump.destroyForcibly();
        }
    }

    private AssertionError failure(String what) throws IOException {
        List<String> lines = output().lines().toList();
        List<String> last = lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size());
        return new AssertionError(name + " " + what + ". The end of " + log + ":\n" + String.join("\n", last));
    }
}
