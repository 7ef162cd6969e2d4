package dev.verbena.verbs.progress;

import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.ProgressHandle;
import dev.verbena.verbs.sync.ProgressLock;
import dev.verbena.verbs.sync.WaitSet;
import org.jspecify.annotations.Nullable;

/**
 * Lets many threads wait on one completion queue, with leader/follower polling. To its user it is a condition variable
 * whose wait also makes progress:
 *
 * {@snippet :
 * try (var _ = lock.hold()) {
 *     while (!done && left > 0) {
 *         left = poller.await(left);
 *     }
 * }
 * }
 *
 * <p>One waiting thread, the leader, polls without the lock, and passes what it gets to the handler under the lock. So
 * completions are handled in order, and a lone thread never waits for a hand-off. The followers sleep meanwhile. A
 * thread stops being the leader before it sleeps, so no thread depends on a virtual thread that has unmounted.
 *
 * <p>Every method needs the lock.
 */
public final class Poller {
    /** Called under the lock, on whichever thread polled. It must not wait for a completion. */
    public interface Handler {
        void onCompletions(Completions completions);

        /** The queue has overrun, or has been closed. */
        void onQueueFailed(Failure failure);
    }

    private final ProgressLock lock;
    private final Handler handler;
    private final Completions completions;
    private final WaitSet sleepers = new WaitSet();
    private final Runnable onNotified = this::onNotified;
    private @Nullable CompletionWaiter queue;
    private boolean hasLeader;
    private int fetched;
    private long signals;

    /** The sleepers that armed the queue and left the network I/O to the provider. The others are followers. */
    private int armedSleepers;

    private volatile boolean armed;

    /** A poller with no queue yet, which takes up to {@code batch} completions at a time. */
    public Poller(ProgressLock lock, int batch, Handler handler) {
        this.lock = lock;
        this.handler = handler;
        completions = new Completions(batch);
    }

    /** Sets the queue to poll. With none, a wait only sleeps. What is being polled from the old one is dropped. */
    public void setQueue(@Nullable CompletionQueue next) {
        if (queue != null) {
            queue.notifier().unsubscribe(onNotified);
        }
        queue = next == null ? null : CompletionWaiter.access().waiterOf(next);
        if (queue != null) {
            queue.notifier().subscribe(onNotified);
        }
        armed = false;
        signalAll();
    }

    /** Ends every wait, because the state that the lock guards has changed. Handling completions does this too. */
    public void signalAll() {
        signals++;
        sleepers.wakeAll();
    }

    /** Whether any thread is in {@link #await}, and so will handle the next completion. */
    public boolean hasWaiters() {
        return hasLeader || !sleepers.isEmpty();
    }

    /** Polls once without giving up the lock, unless a leader is polling. Returns whether the handler was called. */
    public boolean poll() {
        CompletionWaiter polled = queue;
        if (polled == null || hasLeader) {
            return false;
        }
        return handle(fetch(polled, 0, 0, false));
    }

    /** As {@link #await(long, boolean)}, outside a bulk transfer. */
    public long await(long timeout) throws InterruptedException {
        return await(timeout, false);
    }

    /**
     * Gives up the lock until completions have been handled, {@link #signalAll} is called or the time is up. It may
     * also return for no reason. With a timeout of 0 it polls once.
     *
     * @param bulk whether a large transfer is under way, for {@link SpinPolicy#budget}
     * @return the nanoseconds that are left, or 0 or less if the time is up
     */
    public long await(long timeout, boolean bulk) throws InterruptedException {
        CompletionWaiter polled = queue;
        ProgressHandle clock = polled == null ? ProgressHandle.ADAPTER : polled.progress();
        long start = clock.now();
        long seen = signals;
        try {
            if (polled == null || hasLeader) {
                sleep(null, clock, start + timeout);
                leadOnce(seen);
            } else {
                lead(polled, start, timeout, bulk);
                if (signals == seen && timeout > 0) {
                    sleep(polled, clock, start + timeout);
                    leadOnce(seen);
                    polled.onSlept(start, bulk);
                }
            }
        } finally {
            // If no thread now polls or sleeps on the armed queue, a follower must take over.
            if (!hasLeader && queue != null && !(armed && armedSleepers > 0)) {
                sleepers.wakeOne();
            }
        }
        return timeout - (clock.now() - start);
    }

    /** Polls once after a sleep, unless a signal ended it. A completion may have been the reason for waking. */
    private void leadOnce(long seen) {
        if (signals == seen && queue != null && !hasLeader) {
            lead(queue, 0, 0, false);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void lead(CompletionWaiter polled, long start, long timeout, boolean bulk) {
        Failure failure;
        hasLeader = true;
        int holds = lock.unlockFully();
        try {
            failure = fetch(polled, start, timeout, bulk);
        } finally {
            lock.relock(holds);
            hasLeader = false;
        }
        if (polled == queue) {
            handle(failure);
        }
    }

    /** Fills the cursor, or returns why the queue cannot be polled. */
    private @Nullable Failure fetch(CompletionWaiter polled, long start, long timeout, boolean bulk) {
        CompletionList list = CompletionWaiter.access().rewind(completions);
        try {
            polled.spin(list, start, timeout, bulk);
            fetched = list.size();
            return null;
        } catch (RdmaException e) {
            return e.failure();
        }
    }

    private boolean handle(@Nullable Failure failure) {
        if (failure == null && fetched == 0) {
            return false;
        }
        // The handler may poll, and must not overwrite the cursor that it is reading.
        hasLeader = true;
        try {
            if (failure == null) {
                handler.onCompletions(completions);
            } else {
                handler.onQueueFailed(failure);
            }
        } finally {
            hasLeader = false;
            signalAll();
        }
        return true;
    }

    /** Sleeps as a follower, or else with the given queue armed. */
    private void sleep(@Nullable CompletionWaiter toArm, ProgressHandle clock, long deadline)
            throws InterruptedException {
        WaitSet.Waiter waiter = sleepers.add();
        try {
            if (toArm != null) {
                armed = true;
                if (!toArm.arm()) {
                    armed = false;
                    return;
                }
            }
            int arming = toArm == null ? 0 : 1;
            armedSleepers += arming;
            int holds = lock.unlockFully();
            try {
                if (toArm == null) {
                    CompletionWaiter.park(clock, waiter, deadline);
                } else {
                    toArm.sleep(waiter, deadline);
                }
            } finally {
                lock.relock(holds);
                armedSleepers -= arming;
            }
        } finally {
            sleepers.remove(waiter);
        }
    }

    /** Runs without the lock. It wakes one thread, which polls for all the others. */
    private void onNotified() {
        armed = false;
        sleepers.wakeOne();
    }
}
