package dev.verbena.verbs.spi;

import dev.verbena.verbs.RdmaException;

/** A completion queue. */
public interface CompletionQueueHandle {
    int capacity();

    void resize(int capacity) throws RdmaException;

    /** Appends what the queue holds to an empty list, as far as there is room. */
    void poll(CompletionList into) throws RdmaException;

    /** Polls, and while that gives nothing waits for a completion, or for a solicited or failed one. */
    void await(CompletionList into, boolean solicitedOnly, long timeout) throws RdmaException, InterruptedException;

    void close();
}
