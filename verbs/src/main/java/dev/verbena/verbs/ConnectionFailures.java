package dev.verbena.verbs;

import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import java.util.Optional;

/** Builds the exceptions that the blocking calls of a {@link Connection} throw. */
final class ConnectionFailures {
    private ConnectionFailures() {}

    /** Throws if the thread is interrupted, so that a call fails even if it would not have had to wait. */
    static void checkInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    /**
     * Returns the connection's failure if the queue pair has been closed, which explains the exception. Otherwise
     * rethrows it.
     */
    static RdmaException endedOrRethrow(QueuePair queuePair, IllegalStateException misuse) {
        if (queuePair.lifetime.isOpen()) {
            throw misuse;
        }
        queuePair.disconnect();
        return ended(queuePair);
    }

    static RdmaException timedOut(String what, QueuePair queuePair, long timeout) {
        String peer = Addresses.format(queuePair.remoteAddress().orElse(null));
        return Failure.of(Cause.TIMED_OUT, what.replace("%s", peer) + " within " + Timeouts.describe(timeout))
                .toException();
    }

    /** The first fault, without the count of flushed requests, most of which the caller never made. */
    static Optional<Failure> failure(QueuePair queuePair) {
        return queuePair.failure().map(failure -> withConnectionAdvice(failure.withFlushed(0)));
    }

    /** The catalogue's advice is about posting receives, which the user of a {@link Connection} never does. */
    private static Failure withConnectionAdvice(Failure failure) {
        return switch (failure.cause()) {
            case NO_RECEIVE_POSTED ->
                failure.withAdvice("Check how many unread messages the receiver can hold. A Connection holds 8 unless"
                        + " ConnectionOptions.withReceives gives more, and the sender must not get further ahead.");
            case MESSAGE_TOO_LONG ->
                failure.withAdvice("Check the longest message that the receiver takes. A Connection takes 4,096 bytes"
                        + " unless ConnectionOptions.withReceives gives more.");
            default -> failure;
        };
    }

    static RdmaException ended(QueuePair queuePair) {
        return failure(queuePair).orElseThrow().toException();
    }
}
