package dev.verbena.soft.engine;

import java.util.concurrent.TimeUnit;

/** A condition of a group's lock that allocates nothing. Its methods need that lock. */
public final class Signal {
    private final GroupLock lock;
    private int waiters;
    private long raised;

    Signal(GroupLock lock) {
        this.lock = lock;
    }

    /** Gives up the lock until the signal is raised or the time is up, or for no reason. */
    public void await(long nanos) throws InterruptedException {
        long seen = raised;
        waiters++;
        int holds = lock.release();
        try {
            sleepUnlessRaised(seen, nanos);
        } finally {
            lock.reacquire(holds);
            waiters--;
        }
    }

    private synchronized void sleepUnlessRaised(long seen, long nanos) throws InterruptedException {
        if (raised == seen) {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        }
    }

    public boolean isAwaited() {
        return waiters > 0;
    }

    /** Wakes all who wait. */
    public synchronized void raise() {
        raised++;
        notifyAll();
    }
}
