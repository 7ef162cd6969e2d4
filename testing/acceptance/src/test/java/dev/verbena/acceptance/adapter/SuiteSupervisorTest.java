package dev.verbena.acceptance.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.suite.Exclusions;
import dev.verbena.acceptance.suite.SuiteLauncher;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The supervisor, with real JVMs that run the tests in {@code fixtures}. */
@Tag("extended")
@EnabledOnOs(OS.LINUX)
@Timeout(300)
class SuiteSupervisorTest {
    static final String FIXTURES = "-D" + SuiteLauncher.PACKAGE + "=dev.verbena.acceptance.adapter.fixtures";

    private static final Duration AMPLE = Duration.ofMinutes(2);

    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    @Test
    void aCrashCostsOneCaseAndLeavesItsLogButNoOtherFile() throws Exception {
        WrittenReport report = run("crashes|passes", AMPLE);

        assertThat(report.tests("CRASHED"))
                .singleElement()
                .asString()
                .startsWith("Faults.crashesInItsSecondCase(2): The JVM ended with status");
        assertThat(report.tests("passed"))
                .containsExactly(
                        "Faults.crashesInItsSecondCase(1)", "Faults.crashesInItsSecondCase(3)", "Faults.passes");
        assertThat(report.fact("Suite")).isEqualTo("3 passed, 0 skipped, 0 failed, 1 crashed");
        assertThat(report.text("Crash log 1: Faults.crashesInItsSecondCase(2)")).contains("SIGSEGV", "Java frames");
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void aTestThatIgnoresInterruptsIsDumpedAndKilledAndTheNextOneRuns() throws Exception {
        WrittenReport report = run("hangs|passes", Duration.ofSeconds(5));

        assertThat(report.tests("HUNG")).containsExactly("Faults.hangs: It had not ended after 5 seconds");
        assertThat(report.tests("passed")).containsExactly("Faults.passes");
        assertThat(report.text("Thread dump 1: Faults.hangs"))
                .contains("as the kernel sees it", "Faults.hangs(Faults.java:", "Full thread dump");
        assertThat(ProcessHandle.current().descendants())
                .noneMatch(process -> process.info().commandLine().orElse("").contains(folder.toString()));
    }

    @Test
    void anExitWithStatusZeroIsNoPassAndAClassThatCannotStartIsGivenUp() throws Exception {
        WrittenReport report = run("exits|isNeverReached|passes", AMPLE);

        assertThat(report.tests("CRASHED"))
                .contains(
                        "Faults.exitsWithStatusZero: The JVM ended with status 0",
                        "SetUpFault: The JVM ended with status 7. Its other tests did not run");
        assertThat(report.tests("passed")).containsExactly("Faults.passes");
    }

    @Test
    void aFailureKeepsItsTraceAsPlainTextAndEachSkipItsReason() throws Exception {
        WrittenReport report = run("fails|passes|skips", AMPLE, Exclusions.skipFlag("Faults.passes", "No room"));

        assertThat(report.fact("Suite")).isEqualTo("0 passed, 2 skipped, 1 failed");
        assertThat(report.tests("skipped"))
                .containsExactly("Faults.passes: No room", "Faults.skips: The device lacks WINGS");
        assertThat(report.text("Failures")).startsWith("FAILED Faults.fails: java.lang.IllegalStateException: red");
        assertThat(report.text("Stack traces")).contains("red ?[31m    C:\\new\n", "Faults.fails(Faults.java:");
        assertThat(report.titles()).doesNotHaveDuplicates();
    }

    @Test
    void aPatternThatMatchesNoTestIsAFailure() throws Exception {
        assertThat(run("nothingOfTheKind", AMPLE).section("Failures")).containsExactly("No test matches --tests.");
    }

    @Test
    void aJvmThatCannotStartIsTriedOnceAndItsComplaintIsKept() throws Exception {
        WrittenReport report = run("passes", AMPLE, "-XX:+NoSuchFlag");

        assertThat(report.tests("CRASHED"))
                .containsExactly("the suite's JVM, outside any test: The JVM ended with status 1");
        assertThat(report.text("Output of the suite's JVM 1")).contains("NoSuchFlag");
    }

    private WrittenReport run(String pattern, Duration timeout, String... flags) throws Exception {
        Report report = new Report();
        Children children =
                new Children(Files.createDirectory(folder.resolve("100% work")), List.of("-XX:TieredStopAtLevel=1"));
        new SuiteSupervisor(children, report, new Evidence(report, children), _ -> {}, timeout)
                .run(Stream.concat(Stream.of(FIXTURES), Stream.of(flags)).toList(), pattern, scratch);
        report.save(folder.resolve("report.txt"));
        return WrittenReport.read(folder.resolve("report.txt"));
    }
}
