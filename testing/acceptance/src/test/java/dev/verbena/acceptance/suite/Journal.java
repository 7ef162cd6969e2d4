package dev.verbena.acceptance.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.verbena.acceptance.suite.Result.Verdict;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A file with a line for each test as it starts and as it ends, so that a crash loses nothing and names its test. A line
 * holds the event, the milliseconds, the name, the reason, the unique ID and the stack trace, with tabs between them.
 */
public record Journal(Path file) {
    private static final int FIELDS = 6;
    private static final String LAUNCHED = "launched";
    private static final String TEST_STARTED = "started";
    private static final String CONTAINER_STARTED = "entered";
    private static final String CONTAINER_ENDED = "left";
    private static final String FINISHED = "finished";

    /** A test, or a container of tests such as a class, that has started and not ended. */
    public record Running(String name, String id, boolean isTest) {}

    /**
     * What the journal says so far.
     *
     * @param running the innermost of what the last JVM has started and not ended
     * @param finished whether a JVM has reached the end of the suite
     */
    public record State(List<Result> results, Optional<Running> running, boolean finished) {
        public Set<String> endedIds() {
            return results.stream().map(Result::id).collect(toSet());
        }

        public long count(Verdict verdict) {
            return results.stream()
                    .filter(result -> result.verdict() == verdict)
                    .count();
        }

        public List<Result> failures() {
            return results.stream()
                    .filter(result -> result.verdict().isFailure())
                    .toList();
        }
    }

    /** Marks the start of a JVM, in which nothing of an earlier one is still running. */
    public void launched() {
        append(false, LAUNCHED, "0", "", "", "", "");
    }

    /** A test's line is forced to the disk, since the test may take the kernel down. */
    void started(Running node) {
        append(node.isTest(), node.isTest() ? TEST_STARTED : CONTAINER_STARTED, "0", node.name(), "", node.id(), "");
    }

    void containerEnded(String id) {
        append(false, CONTAINER_ENDED, "0", "", "", id, "");
    }

    void finished() {
        append(false, FINISHED, "0", "", "", "", "");
    }

    public void add(Result result) {
        String millis = Long.toString(result.millis());
        append(false, result.verdict().word(), millis, result.name(), result.reason(), result.id(), result.trace());
    }

    /** Not through a channel, which would refuse a thread that a test has left interrupted. */
    private void append(boolean force, String... fields) {
        String line = Stream.of(fields).map(Journal::escape).collect(joining("\t", "", "\n"));
        try (FileOutputStream out = new FileOutputStream(file.toFile(), true)) {
            out.write(line.getBytes(UTF_8));
            if (force) {
                out.getFD().sync();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String escape(String field) {
        return field.replace("\\", "\\\\")
                .replace("\t", "\\t")
                .replace("\n", "\\n")
                .replace("\r", "\\r");
    }

    public State read() throws IOException {
        List<Result> results = new ArrayList<>();
        List<Running> running = new ArrayList<>();
        boolean finished = false;
        for (String line : wholeLines()) {
            List<String> fields = Stream.of(line.split("\t", -1))
                    .map(String::translateEscapes)
                    .toList();
            if (fields.size() != FIELDS) {
                throw new IOException(file + " has a damaged line: " + line);
            }
            String event = fields.get(0);
            String name = fields.get(2);
            String id = fields.get(4);
            running.removeIf(node -> node.id().equals(id));
            switch (event) {
                case LAUNCHED -> running.clear();
                case TEST_STARTED, CONTAINER_STARTED -> running.add(new Running(name, id, event.equals(TEST_STARTED)));
                case CONTAINER_ENDED -> {}
                case FINISHED -> finished = true;
                default -> {
                    Verdict verdict = Verdict.valueOf(event.toUpperCase(Locale.ROOT));
                    long millis = Long.parseLong(fields.get(1));
                    results.add(new Result(verdict, millis, name, fields.get(3), id, fields.get(5)));
                }
            }
        }
        return new State(results, running.reversed().stream().findFirst(), finished);
    }

    /** The last line may be half written, while the suite runs. */
    private List<String> wholeLines() throws IOException {
        String text = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }
}
