package dev.verbena.soft.loop;

import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.LockCondition;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Counts a group's connections that have ended but are still closing on the wire, so that a device can wait for them.
 */
public final class LingeringCloses {
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final ProgressGroup group;
    private final LockCondition allDone;
    private int pending;

    LingeringCloses(ProgressGroup group) {
        this.group = group;
        allDone = group.newCondition();
    }

    /** Waits up to two seconds for the closes of all the groups. The caller must hold no lock. */
    public static void await(List<ProgressGroup> groups) {
        ProgressGroup clock = groups.getFirst();
        long deadline = clock.now() + CLOSE_NANOS;
        groups.forEach(group -> group.run(() -> group.lingeringCloses().await(deadline - clock.now())));
    }

    private void await(long timeout) {
        long deadline = group.now() + timeout;
        Uninterruptibly.await(
                () -> pending > 0 && group.lingersOnClose() && group.now() < deadline,
                () -> group.await(allDone, deadline));
    }

    public void begin() {
        pending++;
    }

    public void end() {
        pending--;
        if (pending == 0) {
            group.signalAll(allDone);
        }
    }
}
