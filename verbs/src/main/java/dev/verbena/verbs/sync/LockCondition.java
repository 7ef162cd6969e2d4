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
        WaitSet.Waiter waiter = waiters.add();
        int holds = lock.unlockFully();
        try {
            waiter.park(nanos);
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
