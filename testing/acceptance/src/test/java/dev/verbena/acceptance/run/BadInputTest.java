package dev.verbena.acceptance.run;

import static dev.verbena.acceptance.run.PairProgram.BAD_INPUT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Programs that break the rules, or die. The C program itself checks that two other processes go on exchanging data, and
 * that the run frees all that the processes held.
 */
@NativeTest
class BadInputTest {
    /** The other processes make at least ten round trips of 4 KiB. */
    private static final int OTHERS_BYTES = 10 * 2 * 4096;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '>', textBlock = """
            scribbled-rings > IBV_WC_LOC_QP_OP_ERR
            wrong-handles   > no queue pair with handle 1000
            foreign-lkey    > belongs to another protection domain, of process
            foreign-rkey    > belongs to another protection domain, of process
            killed          > whose process has ended
            """)
    void onlyThatCallOrQueuePairFails(String scenario, String explanation, NativeRun run) throws Exception {
        Outcome outcome = BAD_INPUT.play(run, scenario).assertSuccessAndSent(OTHERS_BYTES);

        assertThat(outcome.err()).contains(explanation).doesNotContain("driver-bug", "Exception");
    }

    @Test
    void aShortCommandFailsWithAnErrno(NativeRun run) throws Exception {
        Outcome outcome = BAD_INPUT.play(run, "short-commands").assertSuccessAndSent(OTHERS_BYTES);

        assertThat(outcome.report().path("faults")).isEmpty();
        assertThat(outcome.err()).doesNotContain("Exception");
    }

    @Test
    void aKilledProcessDisconnectsItsPeerAndThatIsNoFault(NativeRun run) throws Exception {
        Outcome outcome = BAD_INPUT.play(run, "killed-with-cm", "--strict").assertSuccessAndSent(OTHERS_BYTES);

        assertThat(outcome.err()).isEmpty();
    }
}
