package dev.verbena.acceptance.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.run.NativeRun;
import dev.verbena.acceptance.run.NativeTest;
import dev.verbena.acceptance.run.Outcome;
import dev.verbena.acceptance.run.RunningScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command from a kit, with no root, on the device of {@code verbena run}. */
@NativeTest
@Timeout(300)
class TestAdapterTest {
    private static String command;

    @BeforeAll
    static void pack(@TempDir Path folder) throws Exception {
        command = "'" + Kit.pack(Path.of("../.."), folder.resolve("the kit")) + "' --output report.txt ";
        assertThat(new ProcessBuilder("chmod", "-R", "a+rX", folder.toString())
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void aDeviceIsFoundByNameAndTheReportSaysWhatWasTested(NativeRun run) throws Exception {
        Outcome outcome = run.run(
                        command + "rxe0 --allow-verbena-run --only suite --region-gib 0 --tests '^(Region|Event)Test'")
                .assertSuccessAndSent(1);

        WrittenReport report = reportOf(run);
        assertThat(report.fact("Result")).isEqualTo("PASSED");
        assertThat(report.fact("Verbena")).matches("[0-9]+\\.[0-9]+\\S+, commit \\S+");
        assertThat(report.fact("Device")).isEqualTo("rxe0 at 127.0.0.1 on lo");
        assertThat(report.text("Notes")).contains("rxe0 is a software device");
        assertThat(report.text("Devices")).contains("capabilities", "max queue depth");
        assertThat(report.json("Doctor's JSON").path("format").asString()).isEqualTo("verbena-doctor");
        assertThat(report.tests("passed"))
                .as("what the kernel's rxe is excused, though this device has its name")
                .contains("EventTest.aFaultIsRaisedBeforeTheDisconnect");
        assertThat(report.tests("skipped"))
                .containsExactly("RegionTest.everyVerbWorksAcrossAndBeyondTheTwoGibMark: --region-gib is 0");
        assertThat(outcome.out()).contains(report.fact("Suite"), "Nothing has been sent", "host's name");
        assertThat(run.folder()).isDirectoryNotContaining("glob:**.work-*");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', quoteCharacter = '"', textBlock = """
            203.0.113.9 > No interface of this host has the address 203.0.113.9.
            mlx5_9      > 'mlx5_9' is neither an IP address nor an RDMA device of this host.
            """)
    void aWrongAddressIsExplainedWithTheRightOnesAndNothingRuns(String address, String why, NativeRun run)
            throws Exception {
        Outcome outcome = run.run(command + address).assertStatus(2);

        assertThat(outcome.out()).contains(why, "These addresses are on adapters: ", "127.0.0.1 (rxe0)");
        assertThat(reportOf(run).fact("Result")).startsWith("NOT RUN");
        assertThat(outcome.counter("bytes_sent")).isZero();
    }

    @Test
    void softwareIsNeverTestedInThePlaceOfAnAdapter(NativeRun run) throws Exception {
        assertThat(run.shell(command + "127.0.0.1").assertStatus(2).out()).contains("NOT RUN", "[no-device]");
        assertThat(run.run(command + "127.0.0.1").assertStatus(2).out()).contains("NOT RUN", "--allow-verbena-run");
    }

    @Test
    void aCrashedTestFailsTheCommand(NativeRun run) throws Exception {
        run.run(onFixtures("crashes")).assertStatus(1);

        assertThat(reportOf(run).fact("Result")).isEqualTo("FAILED");
        assertThat(reportOf(run).text("Failures")).startsWith("CRASHED Faults.crashesInItsSecondCase(2)");
    }

    /** Ctrl-C signals the whole process group, and kill only the command. */
    @ParameterizedTest
    @CsvSource({"INT -- -$!, 130", "TERM $!, 143"})
    void aSignalLeavesAPartialReportAndNoProcess(String signal, int status, NativeRun run) throws Exception {
        RunningScript script = run.start("""
                set -m
                %s &
                until grep -qs '^started.*Faults.hangs' report.txt.work-*/journal.tsv; do kill -0 $!; sleep 0.05; done
                echo "the command is $!."
                read -r
                kill -%s
                wait $!
                """.formatted(onFixtures("skips|fails|hangs"), signal));
        long pid =
                Long.parseLong(script.awaitOutput("the command is ([0-9]+)\\.").group(1));
        List<ProcessHandle> children =
                ProcessHandle.of(pid).orElseThrow().descendants().toList();

        script.type("\n");
        script.finish().assertStatus(status);

        assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
        assertThat(reportOf(run).fact("Result")).startsWith("UNFINISHED");
        assertThat(reportOf(run).fact("Suite")).isEqualTo("0 passed, 0 skipped, 1 failed; stopped in Faults.hangs");
    }

    @Test
    void theBenchmarkAlsoRunsAgainstAPeerAndNeedsNoPerftest(NativeRun run) throws Exception {
        Path bare = Files.createDirectory(run.folder().resolve("bin"));
        for (String tool : List.of("bash", "dirname", "readlink")) {
            Files.createSymbolicLink(
                    bare.resolve(tool),
                    Stream.of("/usr/bin", "/bin")
                            .map(folder -> Path.of(folder, tool))
                            .filter(Files::exists)
                            .findFirst()
                            .orElseThrow());
        }
        int port = NativeRun.freePort();

        run.run("""
                %1$s 127.0.0.1:%2$d --serve 2>served &
                await_text served 'listening on'
                PATH=$PWD/bin %1$s 127.0.0.1 --allow-verbena-run --only bench --seconds 0.02 --peer 127.0.0.1:%2$d
                kill $! && wait $!
                """.formatted(command, port)).assertSuccessAndSent(1 << 20);

        WrittenReport report = reportOf(run);
        assertThat(report.text("Notes")).contains("perftest is not installed");
        for (String title : List.of("Benchmark on this host", "Benchmark against 127.0.0.1:" + port)) {
            assertThat(report.section(title).stream().skip(1))
                    .hasSize(8)
                    .allMatch(row -> row.matches("(send|write|read) .* [0-9,.]+ +- +-"));
        }
    }

    @Test
    void aPeerThatDoesNotAnswerFailsTheCommandButThisHostsFiguresAreKept(NativeRun run) throws Exception {
        String peer = "127.0.0.1:" + NativeRun.freePort();

        run.run(command + "127.0.0.1 --allow-verbena-run --only bench --seconds 0.02 --peer " + peer)
                .assertStatus(1);

        WrittenReport report = reportOf(run);
        assertThat(report.text("Failures")).startsWith("Benchmark against " + peer + ": it ended with status 1.");
        assertThat(report.section("Benchmark on this host").stream().skip(1))
                .as("the rows, beside those of perftest, which printed:%n%s", report.text("perftest"))
                .hasSize(8)
                .allMatch(row -> row.matches("(send|write|read) .*( +[0-9,.]+){3}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            --seconds 1               > Give either
            127.0.0.1 --region-gib 1  > --region-gib must be 0, or at least 2
            127.0.0.1 --tests [       > --tests
            --pack .                  > exists already
            """)
    void aMistakeInTheArgumentsIsNamedAndWritesNoReport(String arguments, String message, NativeRun run)
            throws Exception {
        assertThat(run.shell(command + arguments).assertStatus(2).err()).contains(message);
        assertThat(run.folder().resolve("report.txt")).doesNotExist();
    }

    private static String onFixtures(String pattern) {
        return "VERBENA_JAVA_OPTS+=' %s' %s 127.0.0.1 --allow-verbena-run --only suite --tests '%s'"
                .formatted(SuiteSupervisorTest.FIXTURES, command, pattern);
    }

    private static WrittenReport reportOf(NativeRun run) throws IOException {
        return WrittenReport.read(run.folder().resolve("report.txt"));
    }
}
