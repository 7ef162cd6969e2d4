package dev.verbena.acceptance.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** A script that a test has started. Every wait has a deadline. */
public final class RunningScript {
    private final String script;
    private final Path files;
    private final Duration deadline;
    private final Process process;

    /** @param files how the names of its output files and its report begin */
    RunningScript(String script, ProcessBuilder builder, Path files, Duration deadline) throws IOException {
        this.script = script;
        this.files = files;
        this.deadline = deadline;
        process = builder.redirectOutput(file(files, "out").toFile())
                .redirectError(file(files, "err").toFile())
                .start();
    }

    static Path file(Path files, String kind) {
        return Path.of(files + "." + kind);
    }

    /** For a script under {@code verbena run}, this is that command's JVM. */
    public ProcessHandle process() {
        return process.toHandle();
    }

    /** Its standard input, which stays open until {@link #finish}. */
    public void type(String text) throws IOException {
        OutputStream input = process.getOutputStream();
        input.write(text.getBytes(UTF_8));
        input.flush();
    }

    /** Waits for a match on standard output or error. C programs buffer the first, unless under {@code stdbuf -oL}. */
    public MatchResult awaitOutput(String regex) throws Exception {
        Pattern pattern = Pattern.compile(regex);
        await(
                "output like " + regex,
                () -> !process.isAlive() || pattern.matcher(printed()).find());
        return pattern.matcher(printed())
                .results()
                .findFirst()
                .orElseThrow(() -> new AssertionError("No output like " + regex + " came from " + describe()));
    }

    public void await(String what, Callable<Boolean> condition) throws Exception {
        long end = System.nanoTime() + deadline.toNanos();
        while (!condition.call()) {
            if (System.nanoTime() - end > 0) {
                throw new AssertionError("The deadline passed while waiting for " + what + ", with " + describe());
            }
            Thread.sleep(10);
        }
    }

    /** Closes its input, and waits for it to end. */
    public Outcome finish() throws IOException, InterruptedException {
        process.getOutputStream().close();
        if (!process.waitFor(deadline)) {
            throw new AssertionError("The deadline passed before the end of " + describe());
        }
        String json = Files.exists(file(files, "json")) ? read("json") : "";
        JsonNode report =
                json.isEmpty() ? MissingNode.getInstance() : JsonMapper.shared().readTree(json);
        return new Outcome(script, process.exitValue(), read("out"), read("err"), report);
    }

    void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    private String printed() {
        return read("out") + read("err");
    }

    private String describe() {
        return script + "\nIt printed:\n" + printed();
    }

    private String read(String kind) {
        try {
            return new String(Files.readAllBytes(file(files, kind)), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
