package dev.verbena.verbs.sync;

/** A condition variable of a {@link ProgressLock}. Its methods need that lock. */
public final class LockCondition {
    private final ProgressLock lock;
    private final WaitSet waiters = new WaitSet();

    public LockCondition(ProgressLock lock) {
        this.lock = lock;
    }

    /** Gives up the lock until the condition is signalled or the time is up, or for no reason. */
    public void await(long nanos) throws InterruptedException {
        await(nanos, false);
    }

    /**
     * As {@link #await(long)}, for a signal that a platform thread is about to give. A virtual thread keeps its carrier,
     * so it may hold an outer lock. It returns after a few milliseconds at the latest.
     */
    public void awaitBriefly() throws InterruptedException {
        await(ProgressLock.MAX_PINNED_NANOS, true);
    }

    private void await(long nanos, boolean pinned) throws InterruptedException {
        WaitSet.Waiter waiter = waiters.add();
        int holds = lock.unlockFully();
        try {
            if (pinned) {
                CarrierPinning.run(() -> waiter.park(nanos));
            } else {
                waiter.park(nanos);
            }
        } finally {
            waiters.remove(waiter);
            lock.relock(holds);
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    public boolean hasWaiters() {
        return !waiters.isEmpty();
    }

    public void signalAll() {
        waiters.wakeAll();
    }
}
