package dev.verbena.acceptance.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A report's file, as the tests read it. */
public record WrittenReport(List<String> lines) {
    public static WrittenReport read(Path file) throws IOException {
        List<String> lines = Files.readAllLines(file);
        assertThat(lines).first().isEqualTo("Verbena adapter report, format 1");
        return new WrittenReport(lines);
    }

    public List<String> titles() {
        return lines.stream()
                .filter(line -> line.startsWith("== "))
                .map(line -> line.substring(3, line.length() - 3))
                .toList();
    }

    /** The lines of a section, without their indent. */
    public List<String> section(String title) {
        assertThat(titles()).contains(title);
        return lines.stream()
                .skip(lines.indexOf("== " + title + " ==") + 1L)
                .takeWhile(line -> !line.startsWith("== "))
                .filter(line -> !line.isEmpty())
                .map(line -> line.substring(2))
                .toList();
    }

    public String text(String title) {
        return String.join("\n", section(title));
    }

    public JsonNode json(String title) {
        return JsonMapper.shared().readTree(text(title));
    }

    public String fact(String label) {
        return section("Summary").stream()
                .filter(line -> line.startsWith(label + "  "))
                .map(line -> line.substring(label.length()).strip())
                .findFirst()
                .orElseThrow(() -> new AssertionError("The summary has no " + label + ":\n" + text("Summary")));
    }

    /** The tests with this verdict, each with its reason if it has one. */
    public List<String> tests(String verdict) {
        return section("Tests").stream()
                .filter(line -> line.startsWith(verdict + " "))
                .map(line -> line.split(" ms  ", 2)[1])
                .toList();
    }
}
