package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.verbena.acceptance.footprint.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** The results of the whole contract suite, from a JVM on this host whose flags aim it at a provider. */
public final class SuiteRun {
    private final List<String[]> results;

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
        results = Files.readAllLines(report).stream()
                .map(line -> line.split("\t", 4))
                .toList();
        assertThat(results).hasSizeGreaterThan(400);
    }

    /** Why each test was skipped, but for those that need an address which this host lacks. */
    public List<String> skipReasons() {
        return results.stream()
                .filter(result -> result[0].equals(SuiteLauncher.SKIPPED) && !result[3].contains("lacks the address"))
                .map(result -> result[3])
                .toList();
    }

    /** A test for each result, which passes, fails or is skipped as the suite's did. */
    public Stream<DynamicTest> tests() {
        return results.stream()
                .map(result -> DynamicTest.dynamicTest(result[2], () -> {
                    assumeFalse(result[0].equals(SuiteLauncher.SKIPPED), result[3]);
                    assertThat(result[0]).as("%s: %s", result[2], result[3]).isEqualTo(SuiteLauncher.PASSED);
                }));
    }
}
