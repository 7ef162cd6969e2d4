package dev.verbena.acceptance.footprint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.gauges.Gauges;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;

/** A class of the tests, run in a JVM of its own, where no test runner adds to what is measured. */
public final class ChildJvm implements AutoCloseable {
    /** In a short run the optimising compiler costs more than it saves, but it also removes allocations. */
    enum Jit {
        QUICK,
        OPTIMISING
    }

    private final Process process;
    private final BufferedReader output;

    public ChildJvm(Class<?> main) throws IOException {
        this(main, List.of());
    }

    /** With more flags for the JVM. */
    public ChildJvm(Class<?> main, List<String> flags, String... arguments) throws IOException {
        this(main, Jit.QUICK, flags, arguments);
    }

    private ChildJvm(Class<?> main, Jit jit, List<String> flags, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:NativeMemoryTracking=summary",
                "-XX:+UseSerialGC",
                // Or a full collection leaves some garbage in place, and it counts as used.
                "-XX:MarkSweepDeadRatio=0",
                "-Xmx512m",
                "-XX:TieredStopAtLevel=" + (jit == Jit.QUICK ? 1 : 4),
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(flags);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        output = process.inputReader(UTF_8);
    }

    /** Runs a probe, and returns the figures that it gave to {@link Gauges#report}. */
    static Map<String, Double> measure(Class<?> probe, Jit jit, String... arguments) throws Exception {
        return measure(probe, jit, List.of(), arguments);
    }

    /** With more flags for the JVM. */
    static Map<String, Double> measure(Class<?> probe, Jit jit, List<String> flags, String... arguments)
            throws Exception {
        try (ChildJvm child = new ChildJvm(probe, jit, flags, arguments)) {
            Map<String, Double> figures = new LinkedHashMap<>();
            Pattern.compile("(?m)^(.+) = (\\S+)$")
                    .matcher(child.finish())
                    .results()
                    .forEach(line -> figures.put(line.group(1), Double.valueOf(line.group(2))));
            System.out.println(probe.getSimpleName() + " " + List.of(arguments) + ": " + figures);
            return figures;
        }
    }

    /** Waits for a clean exit, and returns all that was printed. */
    public String finish() throws Exception {
        FutureTask<String> reading = new FutureTask<>(output::readAllAsString);
        Thread.ofPlatform().daemon().start(reading);
        // Unlike the read itself, this wait yields to the test's timeout.
        String text = reading.get();
        assertThat(process.waitFor()).as("the exit status after:%n%s", text).isZero();
        return text;
    }

    public String readLine() throws IOException {
        return output.readLine();
    }

    /** Stops the process where it is, so that it answers nothing more. */
    public void freeze() throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Sends SIGKILL. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
