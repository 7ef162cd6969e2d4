package dev.verbena.acceptance.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.verbena.acceptance.gauges.Gauges;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One {@code verbena run} that lasts for the whole soak. Its command is a shell, which starts programs on request. */
final class RunProcess implements AutoCloseable {
    /** {@code jcmd} would otherwise start the attach listener with SIGQUIT, which a run passes on to its command. */
    private static final String JVM_OPTIONS = "-XX:+StartAttachListener -XX:NativeMemoryTracking=summary"
            + " -XX:MarkSweepDeadRatio=0 -XX:-UseDynamicNumberOfCompilerThreads";

    /** One prints the run's messages from the first fault on, and the other unmaps memory. */
    private static final List<String> THREADS_ON_DEMAND = List.of("verbena-message", "verbena-arena-c");

    private static final Pattern LIVE_HEAP = Pattern.compile("Total +\\d+ +(\\d+)");
    private static final Pattern BUG = Pattern.compile("driver-bug|^\\s+at \\S+\\(", Pattern.MULTILINE);

    private final InetAddress address;
    private final Path folder;
    private final Process process;
    private final Writer requests;
    private final BufferedReader answers;

    RunProcess(InetAddress address, Path folder) throws IOException {
        this.address = address;
        this.folder = folder;
        String checkout = requireNonNull(System.getProperty("verbena.checkout"), "scripts/soak sets verbena.checkout");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(checkout, "verbena").toString(),
                        "run",
                        "--yield",
                        "--bind",
                        address.getHostAddress(),
                        "--",
                        "bash")
                .directory(folder.toFile())
                .redirectError(log().toFile());
        builder.environment().putAll(Map.of("VERBENA_AOT", "off", "VERBENA_JAVA_OPTS", JVM_OPTIONS));
        process = builder.start();
        requests = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
        // The shell would note each kill, and bury what the run itself prints.
        requests.write("exec 2>/dev/null\n");
    }

    InetAddress address() {
        return address;
    }

    /** The programs' working directory. */
    Path folder() {
        return folder;
    }

    /** Has the shell run a line that prints one number. */
    synchronized long ask(String line) throws IOException, SoakFailure {
        checkHealthy();
        requests.write(line + "\n");
        requests.flush();
        String answer = answers.readLine();
        if (answer == null) {
            throw failure("verbena run ended by itself");
        }
        return Long.parseLong(answer);
    }

    private void checkHealthy() throws IOException, SoakFailure {
        if (!process.isAlive()) {
            throw failure("verbena run ended by itself, with status " + process.exitValue());
        }
        checkLog();
    }

    private void checkLog() throws IOException, SoakFailure {
        if (BUG.matcher(Files.readString(log())).find()) {
            throw failure("verbena run reported a bug");
        }
    }

    /** A failure that also has all that the run has printed. */
    SoakFailure failure(String what) throws IOException {
        return new SoakFailure(what + "\nverbena run printed:\n" + Files.readString(log()));
    }

    private Path log() {
        return folder.resolve("run.log");
    }

    /** Measures its JVM, once that has freed what the last programs held. */
    Footprint measure(Footprint first) throws IOException, InterruptedException, SoakFailure {
        checkHealthy();
        ProcessHandle jvm = process.toHandle();
        long bytes = liveHeapBytes() + Gauges.nativeBytes(jcmd("VM.native_memory", "summary", "scale=1"));
        return new Footprint(
                bytes,
                Gauges.settled(() -> threads().size(), first.threads()),
                Gauges.settled(() -> ProcFiles.descriptors(jvm), first.descriptors()),
                Gauges.settled(() -> ProcFiles.mappedFiles(jvm).size(), first.mappings()));
    }

    /** The names of its JVM's threads, but for one of each that starts on demand. */
    List<String> threads() {
        List<String> names = new ArrayList<>(ProcFiles.threadNames(process.toHandle()));
        THREADS_ON_DEMAND.forEach(names::remove);
        return names;
    }

    private long liveHeapBytes() throws IOException, InterruptedException, SoakFailure {
        String histogram = jcmd("GC.class_histogram");
        Matcher total = LIVE_HEAP.matcher(histogram);
        if (!total.find()) {
            throw failure("No figure for the heap in: " + histogram);
        }
        return Long.parseLong(total.group(1));
    }

    private String jcmd(String... arguments) throws IOException, InterruptedException, SoakFailure {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(), Long.toString(process.pid())));
        command.addAll(List.of(arguments));
        Path output = folder.resolve("jcmd.log");
        Process jcmd = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            if (!jcmd.waitFor(ClientThreads.HANG) || jcmd.exitValue() != 0) {
                throw failure(command + " failed: " + Files.readString(output));
            }
        } finally {
            jcmd.destroyForcibly();
        }
        return Files.readString(output);
    }

    /** Ends the shell. The run must then end too, with the shell's status. */
    void finish() throws IOException, InterruptedException, SoakFailure {
        checkHealthy();
        requests.close();
        if (!process.waitFor(ClientThreads.HANG) || process.exitValue() != 0) {
            throw failure("verbena run did not end with its command, or its status was not 0");
        }
        checkLog();
    }

    /** A run that is left to end by itself removes its folder. Either way, its programs end with it. */
    @Override
    public void close() throws IOException, InterruptedException {
        try {
            requests.close();
            process.waitFor(ClientThreads.HANG);
        } finally {
            process.destroyForcibly().onExit().join();
        }
    }
}
