package dev.verbena.verbs.queue;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import java.io.Serial;

/**
 * The error that moves a queue pair to the error state: its failure, the work request that caused it, and the
 * asynchronous event to raise. A transport may throw it, so it has no stack trace.
 */
public final class Fault extends Exception {
    /** Stands for the request at fault when there is none. */
    public static final long NO_REQUEST = -1;

    @Serial
    private static final long serialVersionUID = 1;

    private Failure failure;
    private AsyncEvent.Kind event = AsyncEvent.Kind.QP_FATAL;
    private long request = NO_REQUEST;
    private long receive = NO_REQUEST;

    private Fault(Failure failure) {
        super(failure.summary(), null, false, false);
        this.failure = failure;
    }

    public static Fault of(Failure failure) {
        return new Fault(failure);
    }

    public static Fault of(Cause cause, String summary, String... facts) {
        return new Fault(Failure.of(cause, summary, facts));
    }

    public Fault advise(String advice) {
        failure = failure.withAdvice(advice);
        return this;
    }

    /** Sets the event to raise in place of {@code QP_FATAL}. */
    public Fault raise(AsyncEvent.Kind event) {
        this.event = event;
        return this;
    }

    /** Names the request at fault by its number in {@link SendQueueSlots}. */
    public Fault blameRequest(long number) {
        request = number;
        return this;
    }

    /** Names the receive at fault by its slot, which only the provider's receive queue interprets. */
    public Fault blameReceive(int slot) {
        receive = slot;
        return this;
    }

    public Failure failure() {
        return failure;
    }

    /** The number of the send queue's request that is at fault, or {@link #NO_REQUEST}. */
    public long request() {
        return request;
    }

    /** The slot of the receive that is at fault, or {@link #NO_REQUEST}. */
    public long receive() {
        return receive;
    }

    public AsyncEvent.Kind event() {
        return event;
    }

    /** The status with which the request or receive at fault completes. */
    Status status() {
        return failure.status().orElse(Status.WR_FLUSH_ERR);
    }
}
