package dev.verbena.srp.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.verbena.srp.TargetAddress;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Where an initiator's threads meet. Its lock guards the dispatcher and all behind it. Of the threads that wait for
 * commands, one polls for all, so that a lone thread never waits for a hand-off.
 */
final class Session {
    private static final int COMPLETIONS_A_PASS = 16;
    private static final Duration POLL_SLICE = Duration.ofMillis(100);

    private final Dispatcher dispatcher;
    private final Completions completions = new Completions(COMPLETIONS_A_PASS);

    private @Nullable Thread supervisor;
    private boolean polling;
    private int sleepers;
    private @Nullable Failure closedBecause;

    Session(InitiatorOptions options, Channel first, boolean canFailOver) {
        dispatcher = new Dispatcher(options, first, canFailOver, () -> LockSupport.unpark(supervisor));
    }

    synchronized TargetAddress address() {
        return dispatcher.address();
    }

    synchronized Map<String, Long> counters() {
        return dispatcher.counters();
    }

    Lane openLane(int depth, long bytes, boolean probes) throws RdmaException {
        Lane lane = new Lane(depth, bytes, probes);
        synchronized (this) {
            if (closedBecause != null) {
                lane.free();
                throw closedBecause.toException();
            }
            dispatcher.backlog().open(lane);
        }
        return lane;
    }

    synchronized void closeLane(Lane lane) {
        dispatcher.backlog().close(lane);
        wake();
    }

    /** Takes the requests out of the list. */
    synchronized void submit(ArrayDeque<Request> requests) {
        dispatcher.submit(requests);
        wake();
    }

    /** Moves the lane's ended requests to the list, after waiting for one if any is unfinished. */
    void await(Lane lane, ArrayDeque<Request> into, long timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout;
        long left = timeout;
        boolean tried = false;
        while (true) {
            Channel current;
            synchronized (this) {
                if (!lane.ended.isEmpty() || lane.unfinished == 0 || lane.closed || (tried && left <= 0)) {
                    for (Request request = lane.ended.poll(); request != null; request = lane.ended.poll()) {
                        into.add(request);
                    }
                    return;
                }
                current = takeTurnToPoll();
                if (current == null) {
                    sleep(left);
                }
            }
            if (current != null) {
                poll(current, left);
            }
            tried = true;
            left = deadline - System.nanoTime();
        }
    }

    private synchronized @Nullable Channel takeTurnToPoll() {
        Channel current = polling ? null : dispatcher.channel();
        polling |= current != null;
        return current;
    }

    private void sleep(long nanos) throws InterruptedException {
        sleepers++;
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } finally {
            sleepers--;
        }
    }

    /** While a thread polls, the end of its turn will do it. */
    private void wake() {
        if (sleepers > 0 && !polling) {
            notifyAll();
        }
    }

    /** Ends the caller's turn, and returns whether anything came. */
    private boolean poll(Channel current, long nanos) throws InterruptedException {
        Failure failure = null;
        int count = 0;
        try {
            CompletionQueue queue = current.link.queue;
            count = nanos <= 0
                    ? queue.poll(completions)
                    : queue.await(completions, nanos >= POLL_SLICE.toNanos() ? POLL_SLICE : Duration.ofNanos(nanos));
        } catch (RdmaException e) {
            failure = e.failure();
        } finally {
            endTurn(current, count, failure);
        }
        return count > 0;
    }

    private synchronized void endTurn(Channel current, int count, @Nullable Failure failure) {
        polling = false;
        wake();
        if (failure != null) {
            dispatcher.lose(current, failure);
        } else if (count > 0) {
            dispatcher.handle(current, completions);
        }
    }

    void close() {
        close(Failure.of(Cause.CLOSED, "The initiator is closed"));
    }

    /** Fails every command, now and from now on. Only the first reason counts. */
    synchronized void close(Failure reason) {
        if (closedBecause == null) {
            closedBecause = reason;
        }
        giveUp(closedBecause);
        dispatcher.backlog().closeAll();
    }

    synchronized boolean isClosed() {
        return closedBecause != null;
    }

    /** Why the session was closed, which it must be. */
    synchronized Failure closedFailure() {
        return requireNonNull(closedBecause);
    }

    // The rest is for the supervisor.

    synchronized void supervisedBy(Thread supervisor) {
        this.supervisor = supervisor;
    }

    /** Does what no waiting thread does, and returns why the channel is lost, if it is. */
    @Nullable
    Failure inspect() throws InterruptedException {
        // First, or commands would be aborted whose answers lie unread.
        for (int pass = 0; pass < Link.RECEIVES; pass++) {
            Channel current = takeTurnToPoll();
            if (current == null || !poll(current, 0)) {
                break;
            }
        }
        synchronized (this) {
            wake();
            return dispatcher.checkDeadlines();
        }
    }

    synchronized void tryOut(Channel fresh) {
        dispatcher.tryOut(fresh);
        if (closedBecause != null) {
            dispatcher.lose(fresh, closedBecause);
        }
    }

    /** Ends a new login's trial, which it has passed if there is no failure. */
    synchronized void judge(Channel fresh, @Nullable Failure failure) {
        if (failure == null) {
            dispatcher.trust();
        } else {
            dispatcher.lose(fresh, failure);
        }
        wake();
    }

    synchronized void giveUp(Failure reason) {
        dispatcher.giveUp(requireNonNullElse(closedBecause, reason));
        wake();
    }

    /** The links of lost channels. They are closed outside the lock, since a device may take a moment. */
    synchronized List<Link> takeRetired() {
        return dispatcher.takeRetired();
    }
}
