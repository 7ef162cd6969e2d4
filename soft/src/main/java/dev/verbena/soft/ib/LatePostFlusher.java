package dev.verbena.soft.ib;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Flushes the receives that are posted to queue pairs in ERR. Such a post rings no doorbell, so their rings are polled:
 * often just after an error, when programs drain their queues, and then ever less, so that an idle device stays idle.
 */
final class LatePostFlusher {
    private static final long SHORTEST_NANOS = 200_000;
    private static final long LONGEST_NANOS = 500_000_000;

    private final Set<IbQp> queuePairs = new LinkedHashSet<>();
    private final Timer timer;
    private long interval;

    LatePostFlusher(ProgressGroup group) {
        timer = group.newTimer(this::poll);
    }

    void add(IbQp qp) {
        queuePairs.add(qp);
        expectMore();
    }

    void remove(IbQp qp) {
        queuePairs.remove(qp);
    }

    void expectMore() {
        if (interval != SHORTEST_NANOS || !timer.isArmed()) {
            interval = SHORTEST_NANOS;
            timer.armIn(interval);
        }
    }

    private void poll() {
        boolean flushed = false;
        for (IbQp qp : queuePairs) {
            flushed |= qp.flushLatePosts();
        }
        interval = flushed ? SHORTEST_NANOS : Math.min(LONGEST_NANOS, 2 * interval);
        if (!queuePairs.isEmpty()) {
            timer.armIn(interval);
        }
    }
}
