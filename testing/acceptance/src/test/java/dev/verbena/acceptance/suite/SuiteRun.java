package dev.verbena.acceptance.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.verbena.acceptance.footprint.ChildJvm;
import dev.verbena.acceptance.suite.Result.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** The results of the whole contract suite, from a JVM on this host whose flags aim it at a provider. */
public final class SuiteRun {
    private final List<Result> results;

    /** Runs the suite, with its report in the folder. */
    public SuiteRun(Path folder, List<String> flags) throws Exception {
        this(runSuite(folder.resolve("report.tsv"), flags));
    }

    private static Path runSuite(Path report, List<String> flags) throws Exception {
        try (ChildJvm suite = new ChildJvm(SuiteLauncher.class, flags, report.toString(), ".")) {
            var _ = suite.finish();
        }
        return report;
    }

    /** Reads what a {@link SuiteLauncher} has reported. */
    public SuiteRun(Path report) throws IOException {
        this(report, 401);
    }

    /** For another package than the contract suite, which has at least this many tests. */
    public SuiteRun(Path report, int tests) throws IOException {
        Journal.State state = new Journal(report).read();
        results = state.results();
        assertThat(state.finished()).as("that the suite ran to its end").isTrue();
        assertThat(results).hasSizeGreaterThanOrEqualTo(tests);
    }

    /** Why each test was skipped, but for those that need an address which this host lacks. */
    public List<String> skipReasons() {
        return results.stream()
                .filter(result ->
                        result.verdict() == Verdict.SKIPPED && !result.reason().contains("lacks the address"))
                .map(Result::reason)
                .toList();
    }

    /** A test for each result, which passes, fails or is skipped as the suite's did. */
    public Stream<DynamicTest> tests() {
        return results.stream()
                .map(result -> DynamicTest.dynamicTest(result.name(), () -> {
                    assumeFalse(result.verdict() == Verdict.SKIPPED, result.reason());
                    assertThat(result.verdict())
                            .as("%s: %s", result.name(), result.reason())
                            .isEqualTo(Verdict.PASSED);
                }));
    }
}
