package dev.verbena.verbs.spi;

import dev.verbena.verbs.RdmaException;

/** A completion queue. */
public interface CompletionQueueHandle {
    int capacity();

    void resize(int capacity) throws RdmaException;

    /** Appends what the queue holds to an empty list, as far as there is room. */
    void poll(CompletionList into) throws RdmaException;

    /**
     * Asks for one call of the waker: when a completion comes, or with {@code solicitedOnly} a solicited or failed one,
     * or when the queue overruns or closes. The waker may be called under any lock, and for no reason. The API passes
     * one waker for each value of {@code solicitedOnly}. C name: {@code ibv_req_notify_cq}.
     *
     * @return false if a poll would give a completion or throw now, so that the caller must not sleep
     */
    boolean arm(Runnable waker, boolean solicitedOnly);

    void close();
}
