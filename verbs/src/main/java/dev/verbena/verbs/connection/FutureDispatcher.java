package dev.verbena.verbs.connection;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayDeque;

/**
 * One connection's use of its {@link CompletionThread}. Each turn on that thread handles completions, completes the futures
 * that are done, and then posts with one doorbell what their callbacks have asked for. Methods need the connection's lock,
 * unless they say otherwise.
 */
final class FutureDispatcher {
    private final ConnectionEngine engine;
    private final ProgressLock lock;
    private final CompletionThread thread;
    private final PolledQueue sends;
    private final PolledQueue receives;
    private final Runnable turn = this::runTurn;
    private final Runnable scheduledTurn = this::runScheduledTurn;
    private ArrayDeque<RequestFuture<?>> done = new ArrayDeque<>(0);
    private ArrayDeque<RequestFuture<?>> delivering = new ArrayDeque<>(0);
    private volatile boolean attached;
    private boolean scheduled;
    private boolean inTurn;

    FutureDispatcher(
            ConnectionEngine engine,
            ProgressLock lock,
            CompletionThread thread,
            PolledQueue sends,
            PolledQueue receives) {
        this.engine = engine;
        this.lock = lock;
        this.thread = thread;
        this.sends = sends;
        this.receives = receives;
    }

    /** Has the thread poll a completion queue, until {@link PolledQueue#onBackgroundWorkEnded}. */
    void watch(PolledQueue polled) throws RdmaException {
        if (!attached) {
            thread.attach();
            attached = true;
        }
        try {
            polled.onBackgroundWorkBegun(thread, turn);
        } catch (ClosedResourceException closedMeanwhile) {
            // The turn finds the queue closed, and fails the call.
            schedule();
        }
        // The close may have found the connection not attached, and then no other turn would come.
        if (engine.isClosed()) {
            schedule();
        }
    }

    boolean isOnThread() {
        return thread.isCurrent();
    }

    void onDone(RequestFuture<?> future) {
        done.addLast(future);
        schedule();
    }

    /** Makes sure that a turn follows. */
    void schedule() {
        if (!scheduled && !inTurn && attached) {
            scheduled = true;
            thread.execute(scheduledTurn);
        }
    }

    /** Needs no lock. The turn lets the thread go, also if it is not watching any queue. */
    void onClosed() {
        if (attached) {
            thread.execute(turn);
        }
    }

    private void runScheduledTurn() {
        try (var _ = lock.hold()) {
            scheduled = false;
        }
        runTurn();
    }

    private void runTurn() {
        try {
            try (var _ = lock.hold()) {
                inTurn = true;
                engine.pollForFutures();
                ArrayDeque<RequestFuture<?>> empty = delivering;
                delivering = done;
                done = empty;
            }
            while (!delivering.isEmpty()) {
                delivering.removeFirst().deliver();
            }
        } finally {
            endTurn();
        }
    }

    private void endTurn() {
        try (var _ = lock.hold()) {
            inTurn = false;
            engine.flush();
            thread.setInBulkTransfer(engine.isInBulkTransfer());
            if (!done.isEmpty() || (engine.isClosed() && hasWork())) {
                schedule();
            } else if (attached && engine.isClosed()) {
                attached = false;
                sends.endWatching();
                receives.endWatching();
                thread.detach();
            }
        }
    }

    private boolean hasWork() {
        return sends.hasBackgroundWork() || receives.hasBackgroundWork();
    }
}
