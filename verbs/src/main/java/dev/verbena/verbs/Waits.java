package dev.verbena.verbs;

import dev.verbena.verbs.spi.Addresses;
import dev.verbena.verbs.spi.Timeouts;

/** How the waits of a {@link Connection} end. */
final class Waits {
    private Waits() {}

    /** Waits on a connection's completion queue, and tells of its closing as the end of the connection. */
    static int await(QueuePair queuePair, CompletionQueue queue, Completions into, long deadline)
            throws RdmaException, InterruptedException {
        try {
            return queue.await(into, false, Math.max(0, deadline - System.nanoTime()));
        } catch (RdmaException e) {
            throw queuePair.failure().map(Failure::toException).orElse(e);
        }
    }

    /** The end of the connection, if another thread's closing it is what the misuse came from. */
    static RdmaException endedOr(QueuePair queuePair, IllegalStateException misuse) {
        if (queuePair.lifetime.isOpen()) {
            throw misuse;
        }
        queuePair.disconnect();
        return queuePair.failure().orElseThrow().toException();
    }

    static RdmaException timedOut(String what, QueuePair queuePair, long timeout) {
        String peer = Addresses.format(queuePair.remoteAddress().orElse(null));
        return Failure.of(Cause.TIMED_OUT, what.replace("%s", peer) + " within " + Timeouts.describe(timeout))
                .toException();
    }
}
