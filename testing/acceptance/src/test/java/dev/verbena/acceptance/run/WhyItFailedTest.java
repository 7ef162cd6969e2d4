package dev.verbena.acceptance.run;

import static dev.verbena.acceptance.run.PairProgram.BUGS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a run says of the classic bugs of C programs, with and without {@code --strict}, and of correct programs. */
@NativeTest
class WhyItFailedTest {
    /** Each end of a scenario sends 8 bytes before the bug. */
    private static final int GREETINGS = 16;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '>', quoteCharacter = '"', textBlock = """
            stale-rkey                    > REM_ACCESS_ERR    > bad-remote-buffer > region of 4096 bytes at 0x.* was deregistered
            stale-lkey                    > LOC_PROT_ERR      > bad-local-buffer  > region of 4096 bytes at 0x.* was deregistered
            past-remote-region            > REM_ACCESS_ERR    > bad-remote-buffer > 64 bytes at 0x\\w+ff0 .*\\s+That is not within the region of 4096 bytes
            past-local-region             > LOC_PROT_ERR      > bad-local-buffer  > buffer of 4097 bytes at 0x\\w+ is not within the region of 4096 bytes
            no-receive                    > RNR_RETRY_EXC_ERR > no-receive-posted > (?s)no receive posted.*ibv_post_recv
            short-receive                 > REM_INV_REQ_ERR   > message-too-long  > has 100 bytes, and the receive has room for 64
            region-lacks-remote-write     > REM_ACCESS_ERR    > bad-remote-buffer > IBV_ACCESS_REMOTE_READ\\) lacks IBV_ACCESS_REMOTE_WRITE
            queue-pair-lacks-remote-write > REM_INV_REQ_ERR   > bad-remote-buffer > qp_access_flags do not allow it
            region-lacks-local-write      > LOC_PROT_ERR      > bad-local-buffer  > lacks IBV_ACCESS_LOCAL_WRITE
            unmapped-and-used             > LOC_PROT_ERR      > bad-local-buffer  > still registered, but its memory was unmapped
            peer-in-init                  > RETRY_EXC_ERR     > peer-unreachable  > of server \\(pid \\d+\\)\\.\\s+The peer is in IBV_QPS_INIT
            wrong-psn                     > RETRY_EXC_ERR     > peer-unreachable  > sq_psn is 0x1234, but the peer's rq_psn is 0x0
            wrong-qp-number               > RETRY_EXC_ERR     > peer-unreachable  > The peer's dest_qp_num is 0x\\w+, which is not this
            """)
    void aBugGetsItsCauseInTheWordsOfC(String bug, String status, String cause, String words, NativeRun run)
            throws Exception {
        Outcome outcome = BUGS.play(run, bug).assertStatus(0);

        JsonNode faults = outcome.report().path("faults");
        JsonNode fault = faults.path(faults.size() - 1);
        String text = fault.path("text").asString();
        assertThat(outcome.counter("frames_sent")).isPositive();
        assertThat(fault.path("status").asString()).as("%s", outcome).isEqualTo(status);
        assertThat(fault.path("cause").asString()).isEqualTo(cause);
        assertThat(fault.path("injected").asBoolean()).isFalse();
        assertThat(text)
                .startsWith("client (pid " + fault.path("pid").asInt() + "): IBV_WR_")
                .contains("(wr_id 17) on queue pair " + fault.path("qpn").asString(), "IBV_WC_" + status, "\n  Check ")
                .containsPattern(words)
                .doesNotContainPattern("(?i)grant|java|exception");
        assertThat(outcome.err()).contains("verbena: " + text + "\n");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '>', textBlock = """
            changed-in-flight          > The buffer of IBV_WR_SEND \\(wr_id 17\\) .* changed before its completion was polled
            unmapped                   > Memory was unmapped while it was registered
            deregistered-under-receive > ibv_dereg_mr .* while the receive \\(wr_id 18\\) .* was using it
            deregistered-under-write   > ibv_dereg_mr .* while IBV_WR_RDMA_WRITE \\(wr_id 17\\) .* was using it
            never-signalled            > is filled with 15 unsignalled requests
            """)
    void strictModeFindsABugThatFailsNoRequest(String bug, String words, NativeRun run) throws Exception {
        Outcome outcome = BUGS.play(run, bug, "--strict").assertStatus(1);

        JsonNode findings = outcome.report().path("findings");
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.counter("bytes_sent")).isGreaterThanOrEqualTo(GREETINGS);
        assertThat(outcome.report().path("faults")).isEmpty();
        assertThat(findings).as("%s", outcome).hasSize(1);
        String text = findings.path(0).path("text").asString();
        assertThat(text)
                .startsWith("client (pid " + findings.path(0).path("pid").asInt() + "): ")
                .containsPattern(words);
        assertThat(outcome.err()).contains("verbena: strict: " + text);
    }

    @Test
    void withoutStrictModeSuchABugGoesUnremarked(NativeRun run) throws Exception {
        assertThat(BUGS.play(run, "changed-in-flight")
                        .assertSuccessAndSent(GREETINGS)
                        .err())
                .isEmpty();
    }

    @Test
    void inStrictModeAFaultMakesOnlyAStatusOf0Into1(NativeRun run) throws Exception {
        String command = BUGS.build(run, "stale-lkey");

        assertThat(run.run(command, "--strict").assertStatus(1).err()).contains("--strict makes the status 1");
        run.run(command + "; exit 7", "--strict").assertStatus(7);
    }

    @Test
    void aSendThatWaitsForEverForAReceiveIsExplainedWhileItWaits(NativeRun run) throws Exception {
        RunningScript running = run.start(BUGS.build(run, "no-receive-for-long"));

        running.awaitOutput("IBV_WR_SEND \\(wr_id 17\\) .* has waited for over 5 s, because the peer has no receive");

        assertThat(running.finish().assertSuccessAndSent(GREETINGS).report().path("faults"))
                .isEmpty();
    }

    @Test
    void aBadMaskIsExplainedButIsNoFault(NativeRun run) throws Exception {
        Outcome outcome = BUGS.play(run, "bad-mask", "--strict").assertSuccessAndSent(GREETINGS);

        assertThat(outcome.err()).contains("ibv_modify_qp failed with EINVAL", "needs IBV_QP_PKEY_INDEX");
    }

    @Test
    void whatLibrariesProbeIsNotReported(NativeRun run) throws Exception {
        assertThat(BUGS.play(run, "probes").assertSuccessAndSent(GREETINGS).err())
                .isEmpty();
    }

    @Test
    void aProcessCannotSteerTheTerminalWithItsName(NativeRun run) throws Exception {
        Outcome outcome = BUGS.play(run, "odd-name").assertSuccessAndSent(GREETINGS);

        assertThat(outcome.err()).startsWith("verbena: a?[2J?\"? (pid ").matches("[\\p{Print}\n]+");
    }

    @Test
    void aStandardErrorThatNobodyReadsStallsNothing(NativeRun run) throws Exception {
        run.shell("""
                mkfifo pipe
                exec 3<>pipe
                dd if=/dev/zero of=pipe oflag=nonblock bs=1 2>/dev/null || true
                verbena run --report report.json -- %s 2>&3
                """.formatted(BUGS.build(run, "many-faults"))).assertStatus(0);

        JsonNode report =
                JsonMapper.shared().readTree(Files.readString(run.folder().resolve("report.json")));
        assertThat(report.path("faults")).hasSize(50);
        assertThat(report.path("counters").path("bytes_sent").asLong()).isEqualTo(GREETINGS);
    }

    @ParameterizedTest
    @CsvSource({"ibv_rc_pingpong -g 0 -c -s 20000", "ib_write_bw -x 0 -F -s 20000", "ib_send_lat -x 0 -F -s 20000"})
    void aCorrectProgramPassesStrictModeInSilence(String program, NativeRun run) throws Exception {
        int port = NativeRun.freePort();
        String server = program + " -n 200 -p " + port;

        Outcome outcome = run.runPair(port, server, server + " 127.0.0.1", "--strict", "--yield");

        assertThat(outcome.assertSuccessAndSent(199 * 20_000).err()).doesNotContain("verbena");
    }

    @Test
    void soDoesRpingWithItsDisconnectAndItsFlushes(NativeRun run) throws Exception {
        Outcome outcome = run.run("""
                rping -s -C 50 -V -p %1$d &
                await_rdma %1$d
                rping -c -C 50 -V -p %1$d -a 127.0.0.1
                wait $!
                """.formatted(NativeRun.freePort()), "--strict");

        assertThat(outcome.assertSuccessAndSent(50 * 64).err()).doesNotContain("verbena");
        assertThat(outcome.counter("requests_flushed")).isPositive();
    }
}
