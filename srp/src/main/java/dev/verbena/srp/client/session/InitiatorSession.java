package dev.verbena.srp.client.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.channel.ChannelResources;
import dev.verbena.srp.client.channel.InitiatorChannel;
import dev.verbena.srp.client.command.QueueState;
import dev.verbena.srp.client.command.ScsiRequest;
import dev.verbena.srp.client.settings.InitiatorSettings;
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
 * The initiator's state, which outlives its channels. Every thread enters through this class, whose lock guards the
 * dispatcher, the current channel and every submitted request. Threads that wait for commands poll the channel through
 * a {@link Poller}.
 */
public final class InitiatorSession implements Poller.Handler {
    private static final int POLL_BATCH = 16;

    private final ProgressLock lock = new ProgressLock();
    private final Poller poller = new Poller(lock, POLL_BATCH, this);
    private final LockCondition recoveryAlerted = new LockCondition(lock);
    private final RequestDispatcher dispatcher;
    private boolean alertPending;
    private @Nullable Failure closedBecause;

    public InitiatorSession(InitiatorSettings settings, InitiatorChannel first, boolean canFailOver) {
        dispatcher = new RequestDispatcher(settings, first, canFailOver, poller, this::alertRecovery);
    }

    public TargetAddress address() {
        try (var _ = lock.hold()) {
            return dispatcher.address();
        }
    }

    public Map<String, Long> counters() {
        try (var _ = lock.hold()) {
            return dispatcher.counters();
        }
    }

    QueueState openQueue(int depth, long bytes, boolean probes) throws RdmaException {
        QueueState queueState = new QueueState(depth, bytes, probes);
        try (var _ = lock.hold()) {
            if (closedBecause != null) {
                queueState.free();
                throw closedBecause.toException();
            }
            dispatcher.pending().open(queueState);
        }
        return queueState;
    }

    void closeQueue(QueueState queueState) {
        try (var _ = lock.hold()) {
            dispatcher.pending().close(queueState);
            poller.signalAll();
        }
    }

    /** Submits the requests, and empties the list. */
    void submit(ArrayDeque<ScsiRequest> requests) {
        try (var _ = lock.hold()) {
            dispatcher.submit(requests);
            signalIfAnyFinished();
        }
    }

    /**
     * Moves the queue's completed requests to the list. If there are none and some are unfinished, it first waits for
     * one.
     */
    void await(QueueState queueState, ArrayDeque<ScsiRequest> into, long timeout) throws InterruptedException {
        try (var _ = lock.hold()) {
            long left = timeout;
            for (boolean first = true;
                    !queueState.hasCompleted()
                            && queueState.unfinished() > 0
                            && !queueState.closed()
                            && (first || left > 0);
                    first = false) {
                InitiatorChannel channel = dispatcher.channel();
                left = poller.await(left, channel != null && channel.isInBulkTransfer());
            }
            queueState.drainCompletedTo(into);
        }
    }

    /** A request can also end with no completion, as when it cannot be sent. */
    private void signalIfAnyFinished() {
        if (dispatcher.pending().takeAnyFinished()) {
            poller.signalAll();
        }
    }

    @Override
    public void onCompletions(Completions completions) {
        dispatcher.handle(completions);
        // The poller wakes the waiters for these.
        dispatcher.pending().takeAnyFinished();
    }

    @Override
    public void onQueueFailed(Failure failure) {
        dispatcher.onChannelLost(requireNonNull(dispatcher.channel()), failure);
    }

    public void close() {
        close(Failure.of(Cause.CLOSED, "The initiator is closed"));
    }

    /** Fails every command, now and from now on. Only the first reason counts. */
    public void close(Failure reason) {
        try (var _ = lock.hold()) {
            if (closedBecause == null) {
                closedBecause = reason;
            }
            giveUp(closedBecause);
            dispatcher.pending().closeAll();
        }
    }

    public boolean isClosed() {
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

    // The remaining methods are for the recovery thread.

    private void alertRecovery() {
        alertPending = true;
        recoveryAlerted.signalAll();
    }

    /** Sleeps until the channel is lost, task management is answered, or the time is up. */
    public void awaitAlert(long nanos) throws InterruptedException {
        try (var _ = lock.hold()) {
            if (!alertPending) {
                recoveryAlerted.await(nanos);
            }
            alertPending = false;
        }
    }

    /**
     * Polls, in case no other thread does, and checks the command timeouts. Returns why the channel is lost, if it is.
     */
    @Nullable
    public Failure pollAndCheckTimeouts() {
        try (var _ = lock.hold()) {
            // Polling comes first, or commands would be aborted whose responses lie unread.
            int passes = 0;
            while (passes < ChannelResources.RECEIVES && poller.poll()) {
                passes++;
            }
            Failure loss = dispatcher.checkDeadlines();
            signalIfAnyFinished();
            return loss;
        }
    }

    public void beginVerification(InitiatorChannel fresh) {
        try (var _ = lock.hold()) {
            dispatcher.beginVerification(fresh);
            if (closedBecause != null) {
                dispatcher.onChannelLost(fresh, closedBecause);
            }
        }
    }

    /** Opens a new channel to all requests if there is no failure, and otherwise drops it. */
    public void endVerification(InitiatorChannel fresh, @Nullable Failure failure) {
        try (var _ = lock.hold()) {
            if (failure == null) {
                dispatcher.markVerified();
            } else {
                dispatcher.onChannelLost(fresh, failure);
            }
            poller.signalAll();
        }
    }

    public void giveUp(Failure reason) {
        try (var _ = lock.hold()) {
            dispatcher.giveUp(requireNonNullElse(closedBecause, reason));
            poller.signalAll();
        }
    }

    /**
     * Hands over the resources of lost channels. They are closed outside the lock, because closing a device can block.
     */
    public List<ChannelResources> takeLostResources() {
        try (var _ = lock.hold()) {
            return dispatcher.takeLostResources();
        }
    }
}
