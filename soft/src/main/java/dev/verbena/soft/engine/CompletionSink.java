package dev.verbena.soft.engine;

import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkRequest;

/** Takes the completions of one send or receive queue. */
public interface CompletionSink {
    /**
     * Adds a completion that has invalidated nothing, and returns it for the caller to add to until {@link #publish}.
     *
     * @param slots the work queue slots that it covers
     */
    Completion add(WorkRequest request, Status status, long length, WorkQueue queue, int slots);

    /** The completion that was added last is whole. */
    default void publish(boolean solicited) {}

    /** An unsignalled request has succeeded. */
    default void skip() {}
}
