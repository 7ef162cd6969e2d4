package dev.verbena.uverbs.monitor;

import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.uverbs.report.RunLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells of a request that has waited long for its peer to post a receive. With the usual {@code rnr_retry} of 7 that
 * request never fails, so the program hangs and no fault explains why.
 */
final class RnrWaits {
    private static final Duration LONG_WAIT = Duration.ofSeconds(5);

    /** A shorter wait is told of too, if the program gives up on it or is killed. */
    private static final Duration LONG_ABANDONED_WAIT = Duration.ofSeconds(1);

    private static final class Wait {
        final IbSendWr request;
        final long start;
        long lastNak;
        boolean told;

        Wait(IbSendWr request, long start) {
            this.request = request;
            this.start = start;
        }
    }

    private final ProgressGroup clock;
    private final RunLog log;
    private final Map<IbQp, Wait> waits = new HashMap<>();

    RnrWaits(ProgressGroup clock, RunLog log) {
        this.clock = clock;
        this.log = log;
    }

    /** The request is the queue pair's oldest. */
    void onRnrNak(IbQp qp, IbSendWr request) {
        Wait wait = waits.computeIfAbsent(qp, _ -> new Wait(request, clock.now()));
        wait.lastNak = clock.now();
        tellIfLonger(qp, wait, LONG_WAIT);
    }

    void onSendDone(IbQp qp) {
        if (!waits.isEmpty()) {
            waits.remove(qp);
        }
    }

    void onDiscarded(IbQp qp) {
        Wait wait = waits.remove(qp);
        if (wait != null) {
            tellIfLonger(qp, wait, LONG_ABANDONED_WAIT);
        }
    }

    private void tellIfLonger(IbQp qp, Wait wait, Duration limit) {
        if (!wait.told && wait.lastNak - wait.start > limit.toNanos()) {
            wait.told = true;
            log.addNote(
                    qp.pd().pid(),
                    VerbsNames.request(wait.request, qp) + " has waited for over " + limit.toSeconds()
                            + " s, because the peer has no receive posted [no-receive-posted]\n  " + Advice.FOR_RNR);
        }
    }
}
