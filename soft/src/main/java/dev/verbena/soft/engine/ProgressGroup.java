package dev.verbena.soft.engine;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Connections and completion queues that share one lock, and all that their protocol code knows of the world: the
 * time, streams, and how to wait. A subclass supplies that from real sockets or from a simulation.
 *
 * <p>Unless it says otherwise, every method here, and of whatever belongs to the group, needs the lock.
 */
public abstract class ProgressGroup {
    private static final int SPINS_BEFORE_PARKING = 500;

    protected final Timers timers;
    private final int index;
    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicInteger contenders = new AtomicInteger();
    private final Counters counters = new Counters(null);

    @SuppressWarnings("this-escape") // The timers only keep the reference.
    protected ProgressGroup(int index) {
        this.index = index;
        timers = new Timers(this);
    }

    /** The group's place among its device's. Needs no lock. */
    public final int index() {
        return index;
    }

    public final Counters counters() {
        return counters;
    }

    @SuppressWarnings("LockNotBeforeTry")
    public final void lock() {
        if (lock.tryLock()) {
            return;
        }
        contenders.incrementAndGet();
        try {
            // The holder is mostly in one short system call, which costs less than parking.
            for (int spins = 0; spins < SPINS_BEFORE_PARKING; spins++) {
                Thread.onSpinWait();
                if (!lock.isLocked() && lock.tryLock()) {
                    return;
                }
            }
            lock.lock();
        } finally {
            contenders.decrementAndGet();
        }
    }

    /** Takes the lock only if nobody else wants it, so that a thread that polls in a loop starves no other. */
    public final boolean tryLockToPoll() {
        return contenders.get() == 0 && !lock.hasQueuedThreads() && lock.tryLock();
    }

    public final void unlock() {
        lock.unlock();
    }

    /** Takes the lock for an action off the data path. */
    public final void run(Runnable action) {
        lock();
        try {
            action.run();
        } finally {
            unlock();
        }
    }

    /** Needs no lock. */
    public final Condition newCondition() {
        return lock.newCondition();
    }

    /** Needs no lock. */
    public final Timer newTimer(Runnable action) {
        return new Timer(timers, action);
    }

    /** Nanoseconds since some moment before the group was made. Needs no lock. */
    public abstract long now();

    /** Notes that an application thread is polling, so that the group's own thread keeps away. Needs no lock. */
    public abstract void notePoll(long now);

    /** Does a bounded amount of the network's work. A caller that is not idle does it only now and then. */
    public abstract void step(long now, boolean idle);

    /** Asks to poll in a loop for a moment before waiting. If allowed, call {@link #endSpin} after. Needs no lock. */
    public abstract boolean beginSpin();

    public abstract void endSpin();

    /**
     * Gives up the lock until the condition is signalled or the deadline passes, or for no reason, while the network's
     * work goes on.
     *
     * @param eager whether microseconds matter to the caller
     */
    public abstract void await(Condition condition, long deadline, boolean eager) throws InterruptedException;

    /** Wakes all who {@link #await} the condition. */
    public void signal(Condition condition) {
        condition.signalAll();
    }

    protected abstract void deadlineMoved(long deadline);

    /** Starts to connect. The stream turns writable when {@link ByteStream#finishConnect} has an answer. */
    public abstract ByteStream connect(InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException;

    /** Listens, and runs {@code onCaller} while callers wait to be accepted. */
    public abstract Acceptor listen(InetSocketAddress address, int backlog, Runnable onCaller) throws IOException;

    /** Closes every stream that is left. The caller must not hold the lock. */
    public abstract void close();
}
