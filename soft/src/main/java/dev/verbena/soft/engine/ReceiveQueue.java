package dev.verbena.soft.engine;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A queue pair's posted receives, its own or shared, and the one that the current message is being placed in. */
public final class ReceiveQueue {
    /** Only the current receive can be at fault, so one number is enough to name it. */
    private static final int CURRENT_SLOT = 0;

    private final ReceiveRing ring;
    private final boolean shared;
    private final SoftQueuePair queuePair;
    private final SoftCompletionQueue completions;
    private final WorkRequest current;
    private ReceiveSource source;
    private boolean midMessage;

    ReceiveQueue(
            SoftQueuePair queuePair,
            SoftCompletionQueue completions,
            @Nullable ReceiveRing sharedRing,
            QueuePairOptions options) {
        this.queuePair = queuePair;
        this.completions = completions;
        shared = sharedRing != null;
        ring = sharedRing != null ? sharedRing : new ReceiveRing(options.receiveDepth(), options.scatterEntries());
        source = ring;
        current = ring.newSlot();
    }

    /** Whether a message has taken a receive, and not yet ended. */
    public boolean isMidMessage() {
        return midMessage;
    }

    boolean post(WorkList requests) {
        return ring.postReceives(requests);
    }

    /** Takes the oldest receive for a new message, if one is posted. */
    public boolean begin() {
        midMessage = source.take(current);
        return midMessage;
    }

    /** Wraps the source that incoming messages take their receives from. Flushing does not go through it. */
    public void decorateSource(UnaryOperator<ReceiveSource> decorator) {
        source = decorator.apply(source);
    }

    public WorkRequest current() {
        return current;
    }

    /** Completes the current receive, and returns its completion for the caller to add to. */
    public Completion complete(long length, boolean solicited) {
        midMessage = false;
        if (solicited) {
            completions.markUrgent();
        }
        return completions.add(queuePair, current, Status.SUCCESS, length, ring, 1);
    }

    /** A fault that the current receive completes with. */
    public Fault receiveFault(Status status, Cause cause, String... facts) {
        String summary = Failures.requestFailed(
                Opcode.RECEIVE, current.id, Addresses.format(queuePair.peer().address()));
        return Fault.of(Failure.of(cause, summary, facts).withStatus(status)).blameReceive(CURRENT_SLOT);
    }

    /**
     * Completes the current receive, with the status if it is the one that failed, and flushes the rest unless they are
     * shared. Returns how many were flushed.
     */
    int flush(long failedSlot, Status status) {
        int flushed = 0;
        if (midMessage) {
            midMessage = false;
            boolean failed = failedSlot == CURRENT_SLOT;
            completions.add(queuePair, current, failed ? status : Status.WR_FLUSH_ERR, 0, ring, 1);
            flushed += failed ? 0 : 1;
        }
        for (; !shared && ring.take(current); flushed++) {
            completions.add(queuePair, current, Status.WR_FLUSH_ERR, 0, ring, 1);
        }
        return flushed;
    }
}
