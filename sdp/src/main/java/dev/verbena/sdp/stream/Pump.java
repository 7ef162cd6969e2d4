package dev.verbena.sdp.stream;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides who polls a connection's completion queue, and holds the lock of its {@link Conversation}.
 *
 * <p>A thread that has to wait polls by itself, through a {@link Poller}. When no caller has done so for a while, the
 * queue is watched by the {@link BackgroundPoller}, which all the sockets of an {@code Sdp} share.
 */
final class Pump implements Poller.Handler {
    static final long FOREVER = Timeouts.FOREVER;

    /** One try at a caller's work, under the lock. */
    interface Step {
        /** Returns false to be tried again when something has happened. */
        boolean isDone() throws IOException;
    }

    private final ProgressLock lock = new ProgressLock();
    private final Poller poller = new Poller(lock, Endpoint.RECEIVES + Endpoint.SEND_DEPTH, this);
    private final Conversation conversation;
    private final Watchdog watchdog;
    private final BackgroundPoller background;
    private final Runnable onEnded;
    private CompletionChannel.@Nullable Registration registration;

    /** Whether the background thread polls the queue. Otherwise it stands by, and checks that callers still do. */
    private boolean watched;

    private boolean callerPolled;

    /** @param onEnded runs under the lock, when the connection has ended */
    Pump(Conversation conversation, Watchdog watchdog, BackgroundPoller background, Runnable onEnded) {
        this.conversation = conversation;
        this.watchdog = watchdog;
        this.background = background;
        this.onEnded = onEnded;
        poller.setQueue(conversation.messenger.endpoint.queue);
    }

    ProgressLock.Hold hold() {
        return lock.hold();
    }

    void start() throws RdmaException {
        try (var _ = lock.hold()) {
            watched = true;
            registration = background.add(this, conversation.messenger.endpoint.queue);
        }
    }

    /** Changes the conversation, and lets every waiter see it. */
    void run(Runnable change) {
        try (var _ = lock.hold()) {
            try {
                change.run();
            } catch (RuntimeException | Error e) {
                onUnexpected(e);
            }
            advance();
            poller.signalAll();
        }
    }

    /** Tries a step until it is done, and returns false if the time is up first. */
    boolean await(Step step, long timeout) throws IOException, InterruptedException {
        try (var _ = lock.hold()) {
            for (long left = timeout; !attempt(step); ) {
                if (left <= 0) {
                    return false;
                }
                noteCallerPolls();
                left = poller.await(left, conversation.inbox.isInBulk() || !conversation.outbox.isEmpty());
            }
            return true;
        }
    }

    /** For a wait that must be seen through on any thread. */
    boolean awaitUninterruptibly(BooleanSupplier condition, long timeout) {
        try {
            return Blocking.await(nanos -> await(condition::getAsBoolean, nanos), timeout, null);
        } catch (IOException e) {
            throw new AssertionError("A condition throws nothing", e);
        }
    }

    private boolean attempt(Step step) throws IOException {
        boolean hadEnded = conversation.hasEnded();
        // Advancing after the step can end the connection, and no completion or signal would follow to end a wait.
        return stepAndAdvance(step) || (!hadEnded && conversation.hasEnded() && stepAndAdvance(step));
    }

    private boolean stepAndAdvance(Step step) throws IOException {
        try {
            return step.isDone();
        } catch (IllegalStateException e) {
            onUnexpected(e);
            throw Errors.reset(requireNonNull(conversation.failure()));
        } finally {
            advance();
        }
    }

    /** The background thread would otherwise be woken for each completion that the caller takes. */
    private void noteCallerPolls() {
        callerPolled = true;
        if (watched && registration != null && !conversation.hasEnded()) {
            watched = false;
            registration.pause();
            background.standBy(this);
        }
    }

    /** Takes what has completed, unless another thread is polling. The caller holds the lock. */
    void pollNow() {
        noteCallerPolls();
        poller.poll();
    }

    /** If nobody polls, what is due is left for whoever polls next. The caller holds the lock. */
    void advanceIfPolled() {
        if (watched || poller.hasWaiters()) {
            advance();
        }
    }

    @Override
    public void onCompletions(Completions completions) {
        try {
            while (completions.next()) {
                conversation.onCompletion(completions);
            }
        } catch (RuntimeException | Error e) {
            onUnexpected(e);
        }
        advance();
    }

    @Override
    public void onQueueFailed(Failure failure) {
        conversation.end(failure);
        advance();
    }

    /** Sends what is due. The caller holds the lock. */
    void advance() {
        try {
            conversation.advance();
        } catch (RuntimeException | Error e) {
            onUnexpected(e);
        }
        if (conversation.hasEnded()) {
            if (registration != null) {
                retire(registration);
            }
        } else if (!watched && conversation.hasUndelivered()) {
            background.hurry();
        }
    }

    private void retire(CompletionChannel.Registration ended) {
        registration = null;
        ended.close();
        poller.setQueue(null);
        background.remove(this);
        onEnded.run();
    }

    /** The program can close the device at any moment. Anything else that is thrown is a bug. */
    private void onUnexpected(Throwable error) {
        conversation.end(conversation.failure(error));
    }

    // The rest is for the background thread.

    void onQueueReady() {
        try (var _ = lock.hold()) {
            // If a caller is polling, the queue would stay ready and this thread would spin.
            if (!poller.poll() && poller.hasWaiters()) {
                noteCallerPolls();
            }
        }
    }

    /** Has the background thread watch the queue again, if no caller has polled since the last check. */
    void checkCallers() {
        try (var _ = lock.hold()) {
            if (registration == null) {
                return;
            }
            if (callerPolled) {
                background.standBy(this);
            } else {
                watched = true;
                registration.resume();
            }
            if (watched || poller.hasWaiters() || conversation.hasUndelivered()) {
                advance();
            }
            callerPolled = false;
        }
    }

    void checkTimers() {
        try (var _ = lock.hold()) {
            if (conversation.messenger.endpoint.queuePair().state() == QueuePair.State.CLOSED) {
                // The device was closed, and a channel says nothing of a closed queue.
                poller.poll();
            }
            if (!conversation.hasEnded()) {
                watchdog.check(System.nanoTime(), poller.hasWaiters());
            }
            advance();
        }
    }

    void fail(Throwable error) {
        run(() -> onUnexpected(error));
    }
}
