package dev.verbena.soft.engine;

import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.LockCondition;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Counts a group's connections that have ended but are still telling their peers so. */
public final class Departures {
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final ProgressGroup group;
    private final LockCondition left;
    private int leaving;

    Departures(ProgressGroup group) {
        this.group = group;
        left = group.newCondition();
    }

    /** Waits a moment for those of all the groups. The caller must hold no lock. */
    public static void await(List<ProgressGroup> groups) {
        ProgressGroup clock = groups.getFirst();
        long deadline = clock.now() + CLOSE_NANOS;
        groups.forEach(group -> group.run(() -> group.departures().await(deadline - clock.now())));
    }

    private void await(long timeout) {
        long deadline = group.now() + timeout;
        Uninterruptibly.await(() -> leaving > 0 && group.now() < deadline, () -> group.await(left, deadline));
    }

    public boolean isAwaitedBy(LockCondition signal) {
        return signal.equals(left);
    }

    public void count(int change) {
        leaving += change;
        if (leaving == 0) {
            group.signalAll(left);
        }
    }
}
