package dev.verbena.sdp.cm;

import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.Readiness;
import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;

/**
 * The lock and the readiness of a connect or an accept queue. The background thread makes their progress, as the kernel
 * does for TCP, so a selector or a blocking call only waits to be told.
 */
abstract class SetupPollable implements Pollable {
    final ProgressLock lock = new ProgressLock();
    private final LockCondition changed = new LockCondition(lock);
    private final Readiness readiness = new Readiness();

    /** Needs the lock. */
    final void setReadiness(int events) {
        readiness.set(events);
        changed.signalAll();
    }

    @Override
    public final int readiness() {
        return readiness.get();
    }

    @Override
    public final Watch watch(CompletionChannel channel, Runnable onReady) {
        return readiness.watch(onReady);
    }

    @Override
    public final boolean await(int events, long nanos) throws InterruptedException {
        try (var _ = lock.hold()) {
            long deadline = System.nanoTime() + nanos;
            for (long left = nanos; (readiness() & events) == 0 && left > 0; left = deadline - System.nanoTime()) {
                changed.await(left);
            }
            return (readiness() & events) != 0;
        }
    }
}
