package dev.verbena.verbs.sync;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that sleep until something happens. A thread {@linkplain #add adds} itself, checks its condition, parks
 * unless it has been woken, and {@linkplain #remove removes} itself. Every method is safe under any lock.
 */
public final class WaitSet {
    /** One thread's place in the set. Places are reused, so waiting allocates nothing. */
    public static final class Waiter {
        private @Nullable Thread thread;
        private @Nullable Waiter previous;
        private @Nullable Waiter next;
        private long order;
        private volatile boolean woken;

        private Waiter() {}

        /**
         * Check this flag and do not rely on the permit of {@link LockSupport}, which any other wait of the thread may
         * use up.
         */
        public boolean isWoken() {
            return woken;
        }

        /** Returns when the thread is woken or interrupted, when the time is up, or for no reason. */
        public void park(long nanos) {
            if (!woken) {
                LockSupport.parkNanos(this, nanos);
            }
        }
    }

    /** Held only to change a few links, and never across a system call. */
    private final AtomicBoolean guard = new AtomicBoolean();

    private volatile @Nullable Waiter first;
    private @Nullable Waiter last;
    private @Nullable Waiter spare;
    private volatile long added;

    public boolean isEmpty() {
        return first == null;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Changed only under the guard.
    public Waiter add() {
        acquire();
        try {
            Waiter waiter = spare == null ? new Waiter() : spare;
            spare = waiter.next;
            waiter.thread = Thread.currentThread();
            waiter.order = ++added;
            waiter.woken = false;
            waiter.next = null;
            waiter.previous = last;
            if (last == null) {
                first = waiter;
            } else {
                last.next = waiter;
            }
            last = waiter;
            return waiter;
        } finally {
            release();
        }
    }

    /** Must follow every {@link #add}, whether or not the thread was woken. */
    public void remove(Waiter waiter) {
        acquire();
        if (!waiter.woken) {
            unlink(waiter);
        }
        waiter.thread = null;
        waiter.next = spare;
        spare = waiter;
        release();
    }

    /** Wakes the oldest platform thread, which is sure to run, or if there is none the oldest virtual thread. */
    public void wakeOne() {
        if (isEmpty()) {
            return;
        }
        acquire();
        Waiter chosen = first;
        while (chosen != null && requireNonNull(chosen.thread).isVirtual()) {
            chosen = chosen.next;
        }
        releaseAndWake(chosen == null ? first : chosen);
    }

    /** Wakes every thread that was in the set when this was called. */
    public void wakeAll() {
        for (long newest = added; !isEmpty(); ) {
            acquire();
            Waiter oldest = first;
            if (oldest == null || oldest.order > newest) {
                release();
                return;
            }
            releaseAndWake(oldest);
        }
    }

    private void releaseAndWake(@Nullable Waiter waiter) {
        Thread thread = null;
        if (waiter != null) {
            unlink(waiter);
            thread = waiter.thread;
            waiter.woken = true;
        }
        release();
        LockSupport.unpark(thread);
    }

    private void unlink(Waiter waiter) {
        if (waiter.previous == null) {
            first = waiter.next;
        } else {
            waiter.previous.next = waiter.next;
        }
        if (waiter.next == null) {
            last = waiter.previous;
        } else {
            waiter.next.previous = waiter.previous;
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // The holder may have been preempted, and be waiting for this core.
    private void acquire() {
        for (int spins = 1; !guard.compareAndSet(false, true); spins++) {
            if (spins % 64 == 0 && !Thread.currentThread().isVirtual()) {
                Thread.yield();
            } else {
                Thread.onSpinWait();
            }
        }
    }

    private void release() {
        guard.set(false);
    }
}
