package dev.verbena.soft.engine;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import java.io.Serial;

/**
 * The error that moves a queue pair to the error state: its failure, the work request that caused it, and the
 * asynchronous event to raise.
 */
public final class Fault extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    static final long NO_REQUEST = -1;

    private Failure failure;
    private AsyncEvent.Kind event = AsyncEvent.Kind.QP_FATAL;
    private long request = NO_REQUEST;
    private boolean receive;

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

    public Fault raise(AsyncEvent.Kind event) {
        this.event = event;
        return this;
    }

    Fault blameRequest(long number) {
        request = number;
        return this;
    }

    Fault blameReceive() {
        receive = true;
        return this;
    }

    public Failure failure() {
        return failure;
    }

    AsyncEvent.Kind event() {
        return event;
    }

    long request() {
        return request;
    }

    Status requestStatus() {
        return failure.status().orElse(Status.WR_FLUSH_ERR);
    }

    Status receiveStatus() {
        return receive ? requestStatus() : Status.WR_FLUSH_ERR;
    }
}
