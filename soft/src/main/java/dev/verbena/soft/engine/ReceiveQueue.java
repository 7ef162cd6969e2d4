package dev.verbena.soft.engine;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import java.util.function.UnaryOperator;

/** A queue pair's posted receives, its own or shared, and the one that the current message is being placed in. */
public final class ReceiveQueue {
    /** Only the current receive can be at fault, so one number is enough to name it. */
    private static final int CURRENT_SLOT = 0;

    private final ReceiveSource ring;
    private final WorkQueue slots;
    private final boolean shared;
    private final QueuePairContext queuePair;
    private final CompletionSink completions;
    private final WorkRequest current;
    private ReceiveSource source;
    private boolean midMessage;

    /**
     * @param slots is told when completions have been polled
     * @param current holds the receive that a message is being placed in
     */
    public ReceiveQueue(
            QueuePairContext queuePair,
            CompletionSink completions,
            ReceiveSource ring,
            WorkQueue slots,
            WorkRequest current,
            boolean shared) {
        this.queuePair = queuePair;
        this.completions = completions;
        this.ring = ring;
        this.slots = slots;
        this.current = current;
        this.shared = shared;
        source = ring;
    }

    /** Whether a message has taken a receive, and not yet ended. */
    public boolean isMidMessage() {
        return midMessage;
    }

    /** Takes the oldest receive for a new message, if one is posted. That of a dropped message is used again. */
    public boolean begin() {
        midMessage = midMessage || source.take(current);
        return midMessage;
    }

    /** Wraps the source that incoming messages take their receives from. Flushing does not go through it. */
    public void decorateSource(UnaryOperator<ReceiveSource> decorator) {
        source = decorator.apply(source);
    }

    public WorkRequest current() {
        return current;
    }

    /** Completes the current receive, and returns its completion for the caller to add to and {@link #publish}. */
    public Completion complete(long length) {
        midMessage = false;
        return completions.add(current, Status.SUCCESS, length, slots, 1);
    }

    public void publish(boolean solicited) {
        completions.publish(solicited);
    }

    /** A fault that the current receive completes with. */
    public Fault receiveFault(Status status, Cause cause, String... facts) {
        String summary = Failures.requestFailed(Opcode.RECEIVE, current.id, Addresses.format(queuePair.peerAddress()));
        return Fault.of(Failure.of(cause, summary, facts).withStatus(status)).blameReceive(CURRENT_SLOT);
    }

    /**
     * Completes the current receive, with the status if it is the one that failed, and flushes the rest unless they are
     * shared. Returns how many were flushed.
     */
    public int flush(long failedSlot, Status status) {
        int flushed = 0;
        if (midMessage) {
            midMessage = false;
            boolean failed = failedSlot == CURRENT_SLOT;
            fail(failed ? status : Status.WR_FLUSH_ERR);
            flushed += failed ? 0 : 1;
        }
        for (; !shared && ring.take(current); flushed++) {
            fail(Status.WR_FLUSH_ERR);
        }
        return flushed;
    }

    private void fail(Status status) {
        completions.add(current, status, 0, slots, 1);
        completions.publish(false);
    }
}
