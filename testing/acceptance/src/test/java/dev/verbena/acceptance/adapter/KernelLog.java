package dev.verbena.acceptance.adapter;

import dev.verbena.cli.output.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The lines that the kernel logs during the run, where the user may read them. */
final class KernelLog {
    private static final Duration DEADLINE = Duration.ofSeconds(30);
    private static final Pattern TROUBLE = Pattern.compile("WARNING:|BUG:|Oops|general protection|blocked for more");

    private final Children children;
    private final Optional<List<String>> before;

    /** The children must be the log's own, so that it can still be read after the run has been stopped. */
    KernelLog(Children children) {
        this.children = children;
        before = read();
    }

    void addTo(Report report) {
        Optional<List<String>> lines = before.flatMap(old -> read().map(now -> newLines(old, now)));
        if (lines.isEmpty()) {
            report.fact("Kernel log", "not readable. If tests failed, please add the output of 'sudo dmesg'");
            return;
        }
        long warnings = lines.get().stream().filter(TROUBLE.asPredicate()).count();
        report.fact("Kernel log", Text.count(lines.get().size(), "new line") + ", " + Text.count(warnings, "warning"));
        report.section("Kernel log", String.join("\n", lines.get()));
    }

    /** The log is a ring, so old lines may have gone from its start. Its timestamps tell equal messages apart. */
    static List<String> newLines(List<String> before, List<String> now) {
        return before.isEmpty() ? now : now.subList(now.lastIndexOf(before.getLast()) + 1, now.size());
    }

    private Optional<List<String>> read() {
        try (Child dmesg = children.start(List.of("dmesg"))) {
            return dmesg.await(DEADLINE) && dmesg.status() == 0
                    ? Optional.of(dmesg.output().lines().toList())
                    : Optional.empty();
        } catch (IOException | StoppedException e) {
            return Optional.empty();
        }
    }
}
