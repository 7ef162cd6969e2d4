package dev.verbena.verbs.sync;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A reentrant lock for short critical sections that platform threads and virtual threads share.
 *
 * <p>It is never handed to a waiter: whichever thread runs first takes it. A virtual thread waits for it without
 * leaving its carrier, for up to 15 ms. If it unmounted it might get no carrier back, and would block both the threads
 * that need an outer lock that it holds and the pollers that yield to it.
 *
 * {@snippet :
 * try (var _ = lock.hold()) {
 *     size++;
 * }
 * }
 */
public final class ProgressLock {
    /** The holder is usually in one short system call, and spinning through that costs less than sleeping. */
    private static final int SPINS_BEFORE_SLEEPING = 500;

    /**
     * How long a virtual thread keeps its carrier while it waits. The holder may itself be a virtual thread that has
     * blocked in other people's code, such as a logger, and now needs that carrier.
     */
    public static final long MAX_PINNED_NANOS = TimeUnit.MILLISECONDS.toNanos(15);

    /** A waiter looks at the lock again after this long, and after twice as long each time. See {@link #unlock}. */
    private static final long FIRST_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long FREE = 0;
    private static final VarHandle OWNER = ownerHandle();

    /** Unlocks when it is closed. */
    public interface Hold extends AutoCloseable {
        @Override
        void close();
    }

    /** The id of the thread that holds the lock. */
    private volatile long owner = FREE;

    /** How many times the owner has taken the lock again. */
    private int reentries;

    private final Hold hold = this::unlock;

    /** The threads that want the lock and can take it as soon as it is free. */
    private final AtomicInteger contenders = new AtomicInteger();

    private final WaitSet sleeping = new WaitSet();

    /** Virtual threads that have given up their carriers. All are woken, since any of them may not get to run. */
    private final WaitSet unmounted = new WaitSet();

    private static VarHandle ownerHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(ProgressLock.class, "owner", long.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("ProgressLock has no owner field", e);
        }
    }

    private boolean tryLock() {
        long self = Thread.currentThread().threadId();
        long holder = owner;
        if (holder == self) {
            reentries++;
            return true;
        }
        return holder == FREE && OWNER.compareAndSet(this, FREE, self);
    }

    public Hold hold() {
        lock();
        return hold;
    }

    public void lock() {
        if (!tryLock()) {
            lockContended();
        }
    }

    private void lockContended() {
        boolean locked;
        contenders.incrementAndGet();
        try {
            locked = spin() || sleepOnCarrier();
        } finally {
            contenders.decrementAndGet();
        }
        if (!locked) {
            sleep(unmounted, Long.MAX_VALUE);
        }
    }

    private boolean spin() {
        for (int spins = 0; spins < SPINS_BEFORE_SLEEPING; spins++) {
            Thread.onSpinWait();
            if (tryLock()) {
                return true;
            }
        }
        return false;
    }

    private boolean sleepOnCarrier() {
        if (!Thread.currentThread().isVirtual()) {
            return sleep(sleeping, Long.MAX_VALUE);
        }
        // If another virtual thread has already timed out on this holder, this one unmounts at once.
        return unmounted.isEmpty() && CarrierPinning.call(() -> sleep(sleeping, MAX_PINNED_NANOS));
    }

    /** Returns whether it got the lock in time. An interrupt is kept for later. */
    private boolean sleep(WaitSet set, long timeout) {
        boolean interrupted = false;
        boolean locked = false;
        long start = System.nanoTime();
        long longest = FIRST_SLEEP_NANOS;
        for (long left = timeout; !locked && left > 0; left = timeout - (System.nanoTime() - start)) {
            WaitSet.Waiter waiter = set.add();
            locked = tryLock();
            if (!locked) {
                waiter.park(Math.min(left, longest));
                longest += Math.min(longest, Long.MAX_VALUE - longest);
            }
            set.remove(waiter);
            // A thread that was woken must try, or the next sleeper would never be woken.
            locked = locked || tryLock();
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return locked;
    }

    /** Takes the lock only if no other thread wants it, so that a thread that polls in a loop starves no other. */
    public boolean tryLockIfUncontended() {
        return contenders.get() == 0 && tryLock();
    }

    public boolean isLocked() {
        return owner != FREE;
    }

    public boolean isHeldByCurrentThread() {
        return owner == Thread.currentThread().threadId();
    }

    /**
     * With no contender it makes no fence, which would be half of the lock's cost. A thread that begins to contend just
     * then spins for far longer than the store takes to reach it. The memory model does not promise that, so a sleeper
     * also wakes by itself.
     */
    public void unlock() {
        if (!isHeldByCurrentThread()) {
            throw new IllegalMonitorStateException();
        }
        if (reentries > 0) {
            reentries--;
            return;
        }
        OWNER.setRelease(this, FREE);
        if (contenders.get() > 0 || !unmounted.isEmpty()) {
            wakeSleepers();
        }
    }

    private void wakeSleepers() {
        VarHandle.fullFence();
        sleeping.wakeOne();
        unmounted.wakeAll();
    }

    /** Unlocks however many times the lock is held, and returns that count for {@link #relock}. */
    public int unlockFully() {
        int holds = isHeldByCurrentThread() ? reentries + 1 : 0;
        for (int left = holds; left > 0; left--) {
            unlock();
        }
        return holds;
    }

    public void relock(int holds) {
        for (int left = holds; left > 0; left--) {
            lock();
        }
    }
}
