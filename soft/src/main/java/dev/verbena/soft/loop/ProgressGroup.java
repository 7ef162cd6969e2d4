package dev.verbena.soft.loop;

import dev.verbena.verbs.spi.ProgressHandle;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;

/**
 * An event loop: the lock, timers, clock and waiting that a set of connections and completion queues share. It knows
 * nothing of sockets. A subclass supplies real time and threads, or a simulation.
 *
 * <p>Unless it says otherwise, every method here, and of whatever belongs to the group, needs the lock.
 */
public abstract class ProgressGroup implements ProgressHandle {

    protected final TimerHeap timers;
    private final int index;
    private final ProgressLock lock = new ProgressLock();
    private final Counters counters = new Counters(null);
    private final LingeringCloses lingeringCloses;
    private final HeldPosts heldPosts;

    @SuppressWarnings("this-escape") // They only keep the reference.
    protected ProgressGroup(int index) {
        this.index = index;
        timers = new TimerHeap(this);
        lingeringCloses = new LingeringCloses(this);
        heldPosts = new HeldPosts(this);
    }

    /** The group's place among its device's. Needs no lock. */
    public final int index() {
        return index;
    }

    public final Counters counters() {
        return counters;
    }

    public final LingeringCloses lingeringCloses() {
        return lingeringCloses;
    }

    /** Needs no lock. */
    public final HeldPosts heldPosts() {
        return heldPosts;
    }

    public final void lock() {
        lock.lock();
    }

    /** Takes the lock only if nobody else wants it, so that a thread that polls in a loop starves no other. */
    public final boolean tryLockToPoll() {
        return lock.tryLockIfUncontended();
    }

    /** As {@link #tryLockToPoll}, but waits for the lock if posts are held, since a poll must send them. */
    public final boolean lockToPoll() {
        if (heldPosts.isEmpty()) {
            return tryLockToPoll();
        }
        lock();
        return true;
    }

    /** Sends the posts that are held, before the caller sleeps or closes something that they use. Needs no lock. */
    public final void sendHeldPosts() {
        if (!heldPosts.isEmpty()) {
            lock();
            try {
                heldPosts.onPoll(now());
            } finally {
                unlock();
            }
        }
    }

    /** Whether any thread has the lock just now. Needs no lock. */
    protected final boolean isInUse() {
        return lock.isLocked();
    }

    public final boolean isHeldByCurrentThread() {
        return lock.isHeldByCurrentThread();
    }

    public final void unlock() {
        lock.unlock();
    }

    /** Takes the lock for an action off the data path. */
    public final void run(Runnable action) {
        try (var _ = lock.hold()) {
            action.run();
        }
    }

    /** Needs no lock. */
    public final LockCondition newCondition() {
        return new LockCondition(lock);
    }

    /** Needs no lock. */
    public final Timer newTimer(Runnable action) {
        return new Timer(timers, action);
    }

    /** Nanoseconds since some moment before the group was made. Needs no lock. */
    @Override
    public abstract long now();

    /**
     * Notes that an application thread is polling, so that the group's own thread keeps away, and returns the time.
     * Needs no lock.
     */
    public long beginPoll() {
        return now();
    }

    /** Does a bounded amount of the network's work. A caller that is not idle does it only now and then. */
    public abstract void step(long now, boolean idle);

    @Override
    public final void poll() {
        long now = beginPoll();
        if (lockToPoll()) {
            try {
                heldPosts.onPoll(now);
                step(now, true);
            } finally {
                unlock();
            }
        }
    }

    /**
     * Gives up the lock until the condition is signalled or the deadline passes, or for no reason, while the network's
     * work goes on.
     */
    public abstract void await(LockCondition condition, long deadline) throws InterruptedException;

    /** Wakes all threads that {@link #await} the condition. */
    public final void signalAll(LockCondition condition) {
        if (condition.hasWaiters()) {
            condition.signalAll();
            onWaiterWoken();
        }
    }

    /** Calls the waker of an armed completion queue or listener. */
    public final void wake(Runnable waker) {
        waker.run();
        onWaiterWoken();
    }

    /** Whether a device that closes waits for its {@link LingeringCloses}. */
    protected boolean lingersOnClose() {
        return true;
    }

    /** Posts are being held, and a timer that is due sends them if the program does not. */
    protected void onPostsHeld() {}

    protected abstract void onWaiterWoken();

    protected abstract void deadlineMoved(long deadline);

    /** Closes every stream that is left. The caller must not hold the lock. */
    public abstract void close();
}
