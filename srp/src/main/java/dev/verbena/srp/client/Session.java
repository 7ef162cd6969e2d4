package dev.verbena.srp.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.verbena.srp.TargetAddress;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where an initiator's threads meet. Its lock guards the dispatcher and everything behind it. The threads that wait for
 * commands poll the current channel through a {@link Poller}.
 */
final class Session implements Poller.Handler {
    private static final int COMPLETIONS_A_PASS = 16;

    private final ProgressLock lock = new ProgressLock();
    private final Poller poller = new Poller(lock, COMPLETIONS_A_PASS, this);
    private final LockCondition supervisorAlerted = new LockCondition(lock);
    private final Dispatcher dispatcher;
    private boolean alertPending;
    private @Nullable Failure closedBecause;

    Session(InitiatorOptions options, Channel first, boolean canFailOver) {
        dispatcher = new Dispatcher(options, first, canFailOver, poller, this::alertSupervisor);
    }

    TargetAddress address() {
        try (var _ = lock.hold()) {
            return dispatcher.address();
        }
    }

    Map<String, Long> counters() {
        try (var _ = lock.hold()) {
            return dispatcher.counters();
        }
    }

    Lane openLane(int depth, long bytes, boolean probes) throws RdmaException {
        Lane lane = new Lane(depth, bytes, probes);
        try (var _ = lock.hold()) {
            if (closedBecause != null) {
                lane.free();
                throw closedBecause.toException();
            }
            dispatcher.backlog().open(lane);
        }
        return lane;
    }

    void closeLane(Lane lane) {
        try (var _ = lock.hold()) {
            dispatcher.backlog().close(lane);
            poller.signalAll();
        }
    }

    /** Takes the requests out of the list. */
    void submit(ArrayDeque<Request> requests) {
        try (var _ = lock.hold()) {
            dispatcher.submit(requests);
            signalIfAnyFinished();
        }
    }

    /** Moves the lane's ended requests to the list, after waiting for one if any is unfinished. */
    void await(Lane lane, ArrayDeque<Request> into, long timeout) throws InterruptedException {
        try (var _ = lock.hold()) {
            long left = timeout;
            for (boolean first = true;
                    lane.ended.isEmpty() && lane.unfinished > 0 && !lane.closed && (first || left > 0);
                    first = false) {
                left = poller.await(left);
            }
            for (Request request = lane.ended.poll(); request != null; request = lane.ended.poll()) {
                into.add(request);
            }
        }
    }

    /** A request can also end with no completion, as when it cannot be sent. */
    private void signalIfAnyFinished() {
        if (dispatcher.backlog().takeAnyFinished()) {
            poller.signalAll();
        }
    }

    @Override
    public void onCompletions(Completions completions) {
        dispatcher.handle(completions);
        // The poller wakes the waiters for these.
        dispatcher.backlog().takeAnyFinished();
    }

    @Override
    public void onQueueFailed(Failure failure) {
        dispatcher.lose(requireNonNull(dispatcher.channel()), failure);
    }

    void close() {
        close(Failure.of(Cause.CLOSED, "The initiator is closed"));
    }

    /** Fails every command, now and from now on. Only the first reason counts. */
    void close(Failure reason) {
        try (var _ = lock.hold()) {
            if (closedBecause == null) {
                closedBecause = reason;
            }
            giveUp(closedBecause);
            dispatcher.backlog().closeAll();
        }
    }

    boolean isClosed() {
        try (var _ = lock.hold()) {
            return closedBecause != null;
        }
    }

    /** Why the session was closed, which it must be. */
    Failure closedFailure() {
        try (var _ = lock.hold()) {
            return requireNonNull(closedBecause);
        }
    }

    // The rest is for the supervisor.

    private void alertSupervisor() {
        alertPending = true;
        supervisorAlerted.signalAll();
    }

    /** Sleeps until there is something to {@link #inspect}, or the time is up. */
    void awaitAlert(long nanos) throws InterruptedException {
        try (var _ = lock.hold()) {
            if (!alertPending) {
                supervisorAlerted.await(nanos);
            }
            alertPending = false;
        }
    }

    /** Does what no waiting thread does, and returns why the channel is lost, if it is. */
    @Nullable
    Failure inspect() {
        try (var _ = lock.hold()) {
            // Polling comes first, or commands would be aborted whose responses lie unread.
            int passes = 0;
            while (passes < Link.RECEIVES && poller.poll()) {
                passes++;
            }
            Failure loss = dispatcher.checkDeadlines();
            signalIfAnyFinished();
            return loss;
        }
    }

    void tryOut(Channel fresh) {
        try (var _ = lock.hold()) {
            dispatcher.tryOut(fresh);
            if (closedBecause != null) {
                dispatcher.lose(fresh, closedBecause);
            }
        }
    }

    /** Ends a new login's trial, which it has passed if there is no failure. */
    void judge(Channel fresh, @Nullable Failure failure) {
        try (var _ = lock.hold()) {
            if (failure == null) {
                dispatcher.trust();
            } else {
                dispatcher.lose(fresh, failure);
            }
            poller.signalAll();
        }
    }

    void giveUp(Failure reason) {
        try (var _ = lock.hold()) {
            dispatcher.giveUp(requireNonNullElse(closedBecause, reason));
            poller.signalAll();
        }
    }

    /** The links of lost channels. They are closed outside the lock, since a device may take a moment. */
    List<Link> takeRetired() {
        try (var _ = lock.hold()) {
            return dispatcher.takeRetired();
        }
    }
}
