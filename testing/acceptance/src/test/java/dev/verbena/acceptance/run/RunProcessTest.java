package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The command's streams, environment, signals and exit status are its own, and nothing of a run outlasts it. */
@NativeTest
class RunProcessTest {
    @Test
    void theStreamsAndTheExitStatusAreTheCommands(NativeRun run) throws Exception {
        RunningScript running = run.start("read -r line; echo \"out $line\"; echo err >&2; exit 7");
        running.type("in\n");

        Outcome outcome = running.finish().assertStatus(7);

        assertThat(outcome.out()).isEqualTo("out in\n");
        assertThat(outcome.err()).isEqualTo("err\n");
    }

    @Test
    void theCommandHasTheCallersDescriptorsAndNoneOfOurs(NativeRun run) throws Exception {
        Outcome outcome = run.shell("""
                list='for n in {0..300}; do [[ ! -L /proc/$$/fd/$n ]] || open+=" $n"; done; echo $open >&7'
                verbena run --pcap ours.pcap -- bash -c "$list" 7>&1
                verbena run -- bash -c "$list" 7>&1 <&- >&- 2>&-
                """).assertStatus(0);

        assertThat(outcome.out().lines()).containsExactly("0 1 2 7", "7");
    }

    @Test
    void theCommandHasTheCallersEnvironmentLimitsAndIgnoredSignals(NativeRun run) throws Exception {
        run.shell("""
                show() {
                  "$@" bash -c 'env; ulimit -Sn; grep SigBlk /proc/self/status; trap -p HUP' |
                    grep -avE '^(_|SHLVL|LD_PRELOAD)=' | sort
                }
                ulimit -Sn 777
                trap '' HUP
                export BYTES=$'\\xff' JAVA_HOME=$JAVA_HOME/.
                diff <(show env) <(show verbena run --)
                export LC_ALL=C PATH=$JAVA_HOME/bin:$PATH
                unset JAVA_HOME
                diff <(show env) <(show verbena --mtu 1024 run --)
                """).assertStatus(0);
    }

    @Test
    void argumentsReachTheCommandByteForByteWithOrWithoutTheDashes(NativeRun run) throws Exception {
        run.shell("""
                words=('[%s]' '' $'\\xff\\xc3\\xa9' --help @file -- /dev/fd/9 --yield)
                cmp <(printf "${words[@]}") <(verbena run -- printf "${words[@]}")
                [[ $(verbena run printf %s --help -V) == --help-V ]]
                """).assertStatus(0);
    }

    @Test
    void aCommandThatCannotStartGivesAShellsStatus(NativeRun run) throws Exception {
        Outcome outcome = run.shell("""
                echo 'exit 5' >script
                verbena run -- no-such-program || echo $?
                verbena run -- ./script || echo $?
                chmod +x script
                verbena run -- ./script || echo $?
                """);

        assertThat(outcome.out().lines()).containsExactly("127", "126", "5");
        assertThat(outcome.err().lines())
                .containsExactly(
                        "verbena: Cannot run 'no-such-program': the command was not found",
                        "verbena: Cannot run './script': it is not a file that you may execute");
    }

    @Test
    void weDieOfTheSignalThatKilledTheCommandAfterWritingTheReport(NativeRun run) throws Exception {
        Programs.require("python3", "python3");

        Outcome outcome = run.shell("""
                ulimit -c 0
                python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \\
                  verbena run --report report.json -- sh -c 'kill -SEGV $$'
                grep -q counters report.json
                """).assertStatus(0);

        assertThat(outcome.out()).isEqualTo("-11\n");
        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void signalsThatWeAreSentGoToTheCommandWhichDecidesTheStatus(NativeRun run) throws Exception {
        run.compile("signals", "");
        RunningScript running = run.start("exec ./signals");
        running.awaitOutput("child of");

        for (int signal : List.of(1, 2, 3, 10, 12, 14, 15)) {
            run.shell("kill -" + signal + " " + running.process().pid()).assertStatus(0);
            running.awaitOutput("signal " + signal + " from the parent");
        }

        Outcome outcome = running.finish().assertStatus(42);
        assertThat(outcome.out().lines()).hasSize(8);
        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void ctrlCReachesTheCommandOnceAndDoesNotEndTheRun(NativeRun run) throws Exception {
        Programs.require("script", "bsdutils");
        run.compile("signals", "");
        RunningScript terminal = run.startShell("exec script -qefc 'exec verbena run -- ./signals' /dev/null");
        String verbena = terminal.awaitOutput("child of (\\d+)\\.").group(1);

        terminal.type("\003");
        terminal.awaitOutput("signal 2 from elsewhere");
        terminal.type("\034");
        terminal.awaitOutput("signal 3 from elsewhere");
        run.shell("kill " + verbena).assertStatus(0);
        terminal.awaitOutput("signal 15 from the parent");

        assertThat(terminal.finish().assertStatus(42).out())
                .doesNotContain("signal 2 from the parent", "signal 3 from the parent", "thread dump");
    }

    @Test
    void whenWeAreKilledSoAreTheCommandAndWhatPollsAndTheNextRunRemovesOurFolder(NativeRun run) throws Exception {
        run.compile("processes", "-libverbs -lrdmacm");
        RunningScript running = run.startShell("""
                mkdir tmp
                TMPDIR=$PWD/tmp exec verbena run -- bash -c './processes spin & echo "shell $$."; read -r'
                """);
        ProcessHandle poller = process(running, "process (\\d+) polls");
        ProcessHandle command = process(running, "shell (\\d+)\\.");
        try {
            String countAfterARun = "TMPDIR=$PWD/tmp verbena run -- true; ls tmp | wc -l";
            assertThat(run.shell(countAfterARun).out()).isEqualTo("1\n");

            running.process().destroyForcibly();

            running.await("the end of both", () -> hasEnded(poller) && hasEnded(command));
            running.finish().assertStatus(137);
            assertThat(run.shell("ls tmp; " + countAfterARun).out()).matches("verbena-run-\\w+\n0\n");
        } finally {
            poller.destroyForcibly();
        }
    }

    @Test
    void ofTheProcessesThatOutliveTheCommandOnlyThoseThatUseTheDeviceAreKilled(NativeRun run) throws Exception {
        run.compile("processes", "-libverbs -lrdmacm");
        RunningScript running = run.start("./processes spin & sleep 600 & echo \"sleeper $!.\"; read -r || true");
        ProcessHandle poller = process(running, "process (\\d+) polls");
        ProcessHandle sleeper = process(running, "sleeper (\\d+)\\.");
        try {
            Outcome outcome = running.finish().assertStatus(0);

            assertThat(outcome.err()).endsWith("still use its device: " + poller.pid() + "\n");
            running.await("the poller's end", () -> hasEnded(poller));
            assertThat(hasEnded(sleeper)).isFalse();
        } finally {
            poller.destroyForcibly();
            sleeper.destroyForcibly();
        }
    }

    @Test
    void anIdleRunWakesNoneOfOurThreads(NativeRun run) throws Exception {
        run.compile("processes", "-libverbs -lrdmacm");
        RunningScript running = run.start("./processes plain; ./processes wait");
        running.awaitOutput("waits");
        String activity = "cd /proc/" + running.process().pid() + "/task; for name in $(grep -l ^verbena- */comm); do"
                + " grep ctxt_switches ${name%/*}/status; cut -d' ' -f14,15 ${name%/*}/stat; done";

        running.await(
                "a second with no activity",
                () -> run.shell("a=$(" + activity + "); sleep 1; [[ -n $a && $a == \"$(" + activity + ")\" ]]")
                                .status()
                        == 0);

        running.finish().assertSuccessAndSent(2 * 4096);
    }

    private static ProcessHandle process(RunningScript running, String announcement) throws Exception {
        return ProcessHandle.of(Long.parseLong(running.awaitOutput(announcement).group(1)))
                .orElseThrow();
    }

    /** An orphan stays a zombie where the first process does not reap, as in many containers. */
    private static boolean hasEnded(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/stat")).contains(") Z ");
        } catch (IOException gone) {
            return true;
        }
    }
}
