package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The cases of {@code resources.c}, which has the checks. */
@NativeTest
class ResourcesTest {
    @Test
    void memoryIsRegisteredOnlyWithTheRightsThatItsPagesHave(NativeRun run) throws Exception {
        check(run, "protections", 0);
    }

    @Test
    void multicastXrcObjectsInUseAndEarlyPostsAreRefused(NativeRun run) throws Exception {
        check(run, "refusals", 8);
    }

    @Test
    void aQueueArmedForSolicitedCompletionsRaisesOneEventForTheFirst(NativeRun run) throws Exception {
        check(run, "solicited_events", 24);
    }

    @Test
    void aDestroyedQueueTakesBackItsUnreadEventsAndLeavesTheOthers(NativeRun run) throws Exception {
        check(run, "unread_events", 8000);
    }

    @Test
    void resizedQueuesKeepTheirEntriesAndASharedOneReportsItsLimit(NativeRun run) throws Exception {
        check(run, "resizing", 80);
    }

    @Test
    void anOverrunIsAnAsynchronousEvent(NativeRun run) throws Exception {
        check(run, "overrun", 16);
    }

    @Test
    void anotherProcesssKeyFailsOnlyTheQueuePairThatUsesIt(NativeRun run) throws Exception {
        check(run, "another_process", 8);
    }

    @Test
    void aKilledProcessGivesBackWhatItHeldAndItsPeerTimesOut(NativeRun run) throws Exception {
        check(run, "killed_process", 0);
    }

    @Test
    void scribbledRingsFailTheirQueuePairAndDisturbNoOtherProcess(NativeRun run) throws Exception {
        check(run, "scribbling", 8);
    }

    private static void check(NativeRun run, String name, long leastBytes) throws Exception {
        run.compile("resources", "-libverbs");

        Outcome outcome = run.run("./resources " + name).assertSuccessAndSent(leastBytes);

        assertThat(outcome.err()).as("that no bug of ours was logged").doesNotContain("\tat dev.verbena");
    }
}
