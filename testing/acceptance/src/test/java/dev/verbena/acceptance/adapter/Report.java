package dev.verbena.acceptance.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The file that a user sends: a summary, and then sections. Only its first line and the headings of sections begin in
 * the first column, so no text from a device or a log can pass for one of them.
 */
final class Report {
    static final String FIRST_LINE = "Verbena adapter report, format 1";

    private static final String INDENT = "  ";
    private static final int LABEL_WIDTH = 12;

    private final Map<String, String> facts = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private final Map<String, String> tables = new LinkedHashMap<>();
    private final Map<String, String> sections = new LinkedHashMap<>();
    private final Map<String, String> attachments = new LinkedHashMap<>();

    /** A line of the summary. A second value for a label takes the place of the first. */
    void fact(String label, String value) {
        facts.put(label, value);
    }

    /** Something that the reader needs in order to understand the results. */
    void note(String text) {
        notes.add(text);
    }

    /** Something that makes the whole run fail. */
    void failure(String text) {
        failures.add(text);
    }

    boolean hasFailures() {
        return !failures.isEmpty();
    }

    /** A few lines that belong in the summary. */
    void table(String title, String body) {
        tables.put(title, body);
    }

    void section(String title, String body) {
        sections.put(title, body);
    }

    /** A long section, which goes at the end. */
    void attach(String title, String body) {
        attachments.put(title, body);
    }

    String summary() {
        StringBuilder text = new StringBuilder(FIRST_LINE + "\n");
        StringBuilder lines = new StringBuilder();
        facts.forEach((label, value) ->
                lines.append(label + " ".repeat(LABEL_WIDTH - label.length()) + Texts.printable(value) + "\n"));
        append(text, "Summary", lines.toString());
        append(text, "Failures", String.join("\n", failures));
        append(text, "Notes", String.join("\n", notes));
        tables.forEach((title, body) -> append(text, title, body));
        return text.toString();
    }

    /** The file is forced to the disk, since the next step may take the kernel down. */
    void save(Path file) throws IOException {
        StringBuilder text = new StringBuilder(summary());
        sections.forEach((title, body) -> append(text, title, body));
        attachments.forEach((title, body) -> append(text, title, body));
        Files.write(
                file,
                text.toString().getBytes(UTF_8),
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.DSYNC);
    }

    private static void append(StringBuilder text, String title, String body) {
        if (!body.isBlank()) {
            text.append("\n== ").append(Texts.printable(title)).append(" ==\n");
            body.stripTrailing()
                    .lines()
                    .forEach(line -> text.append((INDENT + Texts.printable(line)).stripTrailing())
                            .append('\n'));
        }
    }
}
