package dev.verbena.sdp.stream;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Decides who polls a connection's completion queue, and is the lock of its {@link Conversation}.
 *
 * <p>A thread that has to wait polls by itself, since a hand-off costs more than a round trip. Nothing but a completion
 * can wake it there, so after a moment it sleeps on this monitor instead, where a close can reach it. Whenever no
 * caller polls, the connection's own virtual thread does.
 */
final class Pump {
    static final long FOREVER = Long.MAX_VALUE / 2;

    private static final Duration CALLER_POLLS = Duration.ofMillis(10);

    /** How often the connection's thread looks whether callers still poll. It slows down while nothing is to be sent. */
    private static final long LEAST_STAND_BY_NANOS = 2_000_000;

    private static final long MOST_STAND_BY_NANOS = 32_000_000;

    /** One try at a caller's work, under the lock. */
    interface Step {
        /** Returns false to be tried again when something has happened. */
        boolean isDone() throws IOException;
    }

    private final Conversation conversation;
    private final Watchdog watchdog;
    private final CompletionQueue queue;
    private final Completions completions = new Completions(Endpoint.RECEIVES + Endpoint.SEND_DEPTH);
    private final BulkWait bulkWait;
    private final Thread caretaker;
    private boolean polling;
    private int waiters;
    private int sleepers;
    private long pollsWanted;
    private long standBy = LEAST_STAND_BY_NANOS;

    /** @param onEnded runs on the connection's thread, as its last act */
    Pump(Conversation conversation, Watchdog watchdog, Runnable onEnded) {
        this.conversation = conversation;
        this.watchdog = watchdog;
        queue = conversation.messenger.endpoint.queue;
        bulkWait = new BulkWait(queue);
        caretaker = Thread.ofVirtual()
                .name("verbena-sdp")
                .inheritInheritableThreadLocals(false)
                .unstarted(() -> {
                    try {
                        takeCare();
                    } catch (RuntimeException | Error e) {
                        run(() -> onUnexpected(e));
                    } finally {
                        onEnded.run();
                    }
                });
    }

    void start() throws RdmaException {
        Threads.start(caretaker);
    }

    /** Changes the conversation, and lets every waiter see it. */
    synchronized void run(Runnable change) {
        try {
            change.run();
        } catch (RuntimeException | Error e) {
            onUnexpected(e);
        }
        advance();
        notifyAll();
    }

    /** Tries a step until it is done, and returns false if the time is up first. */
    boolean await(Step step, long timeout) throws IOException, InterruptedException {
        long start = 0;
        boolean polled = false;
        for (boolean first = true; ; first = false) {
            Duration wait;
            boolean bulk;
            synchronized (this) {
                if (polled) {
                    finishPoll();
                    polled = false;
                }
                if (attempt(step)) {
                    return true;
                }
                long now = System.nanoTime();
                start = first ? now : start;
                long left = timeout - (now - start);
                if (left <= 0) {
                    return false;
                }
                if (now - start >= CALLER_POLLS.toNanos()) {
                    sleep(left);
                    continue;
                }
                pollsWanted++;
                if (polling) {
                    follow(Math.min(left, CALLER_POLLS.toNanos()));
                    continue;
                }
                polling = true;
                wait = left < CALLER_POLLS.toNanos() ? Duration.ofNanos(left) : CALLER_POLLS;
                bulk = conversation.inbox.isInBulk() || !conversation.outbox.isEmpty();
            }
            poll(wait, bulk);
            polled = true;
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
        try {
            return step.isDone();
        } catch (IllegalStateException e) {
            onUnexpected(e);
            throw Errors.reset(requireNonNull(conversation.failure()));
        } finally {
            advance();
        }
    }

    private void follow(long nanos) throws InterruptedException {
        waiters++;
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } finally {
            waiters--;
        }
    }

    private void sleep(long nanos) throws InterruptedException {
        if (!polling) {
            LockSupport.unpark(caretaker);
        }
        sleepers++;
        try {
            follow(nanos);
        } finally {
            sleepers--;
        }
    }

    /** Takes what has completed, unless another thread is at it. The caller holds the lock. */
    void pollNow() {
        pollsWanted++;
        if (polling || conversation.hasEnded()) {
            return;
        }
        try {
            if (queue.poll(completions) > 0) {
                finishPoll();
            }
        } catch (RdmaException e) {
            run(() -> conversation.end(e.failure()));
        }
    }

    /** Without a poller, what is due is left for whoever polls next. The caller holds the lock. */
    void advanceIfPolled() {
        if (polling) {
            advance();
        }
    }

    /** Waits for completions, without the lock. Unless it throws, {@link #finishPoll} must follow. */
    private void poll(Duration wait, boolean bulk) throws InterruptedException {
        try {
            if (bulk) {
                bulkWait.await(completions, wait);
            } else {
                queue.await(completions, wait);
            }
        } catch (RdmaException e) {
            run(() -> conversation.end(e.failure()));
        } catch (InterruptedException | RuntimeException | Error e) {
            synchronized (this) {
                finishPoll();
            }
            throw e;
        }
    }

    private void finishPoll() {
        polling = false;
        try {
            while (completions.next()) {
                conversation.onCompletion(completions);
            }
        } catch (RuntimeException | Error e) {
            onUnexpected(e);
        }
        advance();
        if (waiters > 0) {
            notifyAll();
        }
    }

    /** Sends what is due. The caller holds the lock. */
    void advance() {
        try {
            conversation.advance();
        } catch (RuntimeException | Error e) {
            onUnexpected(e);
        }
        if (standBy > LEAST_STAND_BY_NANOS && conversation.hasUndelivered()) {
            standBy = LEAST_STAND_BY_NANOS;
            LockSupport.unpark(caretaker);
        }
    }

    /** The program can close the device at any moment. Anything else that is thrown is a bug. */
    private void onUnexpected(Throwable error) {
        conversation.end(conversation.failure(error));
    }

    private void takeCare() {
        long seen = 0;
        boolean myTurn = false;
        while (true) {
            Duration wait;
            synchronized (this) {
                if (myTurn) {
                    finishPoll();
                }
                watchdog.check(System.nanoTime(), sleepers > 0);
                myTurn = !polling && (sleepers > 0 || pollsWanted == seen);
                seen = pollsWanted;
                if (myTurn || polling) {
                    advance();
                }
                if (conversation.hasEnded()) {
                    return;
                }
                polling |= myTurn;
                boolean slowDown = !myTurn && !conversation.hasUndelivered();
                standBy = slowDown ? Math.min(2 * standBy, MOST_STAND_BY_NANOS) : LEAST_STAND_BY_NANOS;
                wait = myTurn ? watchdog.interval() : Duration.ofNanos(standBy);
            }
            if (!myTurn) {
                LockSupport.parkNanos(wait.toNanos());
                continue;
            }
            try {
                poll(wait, false);
            } catch (InterruptedException stray) {
                myTurn = false;
            }
        }
    }
}
