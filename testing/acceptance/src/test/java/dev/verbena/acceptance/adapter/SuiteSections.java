package dev.verbena.acceptance.adapter;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.verbena.acceptance.suite.Journal.State;
import dev.verbena.acceptance.suite.Result;
import dev.verbena.acceptance.suite.Result.Verdict;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.Cause;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Puts the suite's results in the report. */
final class SuiteSections {
    private static final int MOST_IN_SUMMARY = 20;
    private static final int SHORT_REASON = 240;
    private static final int LONGEST_TRACE = 20_000;

    private SuiteSections() {}

    static void addTo(Report report, State state) {
        String during = state.running().map(node -> " in " + node.name()).orElse("");
        report.fact("Suite", counts(state) + (state.finished() ? "" : "; stopped" + during));
        addFailures(report, state.failures());
        if (state.finished() && state.results().isEmpty()) {
            report.failure("No test matches --tests.");
        }
        report.table(
                "Skips",
                state.results().stream()
                        .filter(result -> result.verdict() == Verdict.SKIPPED)
                        .collect(groupingBy(Result::reason, TreeMap::new, counting()))
                        .entrySet()
                        .stream()
                        .map(skip -> String.format(Locale.ROOT, "%3d  %s", skip.getValue(), skip.getKey()))
                        .collect(joining("\n")));
        report.attach("Tests", state.results().stream().map(SuiteSections::row).collect(joining("\n")));
    }

    static String counts(State state) {
        return Stream.of(Verdict.values())
                .filter(verdict -> verdict.compareTo(Verdict.FAILED) <= 0 || state.count(verdict) > 0)
                .map(verdict -> state.count(verdict) + " " + Text.lowerCase(verdict))
                .collect(joining(", "));
    }

    private static void addFailures(Report report, List<Result> failures) {
        failures.stream()
                .limit(MOST_IN_SUMMARY)
                .forEach(result ->
                        report.failure(heading(result) + ": " + Texts.shortened(result.reason(), SHORT_REASON)));
        if (failures.size() > MOST_IN_SUMMARY) {
            report.failure("and " + (failures.size() - MOST_IN_SUMMARY) + " more");
        }
        long overLimit = failures.stream()
                .filter(result -> result.trace().contains("[" + Cause.MEMLOCK_LIMIT.id() + "]"))
                .count();
        if (overLimit > 0) {
            report.note(Text.count(overLimit, "test")
                    + " met the limit on locked memory. Raise 'ulimit -l', and run again.");
        }
        report.section(
                "Stack traces",
                failures.stream()
                        .filter(result -> !result.trace().isEmpty())
                        .map(result -> String.join(
                                "\n", heading(result), result.id(), Texts.shortened(result.trace(), LONGEST_TRACE)))
                        .collect(joining("\n")));
    }

    private static String heading(Result result) {
        return result.verdict().word() + " " + result.name();
    }

    private static String row(Result result) {
        String reason = result.reason().isEmpty() ? "" : ": " + result.reason();
        return String.format(
                Locale.ROOT, "%-7s %6d ms  %s", result.verdict().word(), result.millis(), result.name() + reason);
    }
}
