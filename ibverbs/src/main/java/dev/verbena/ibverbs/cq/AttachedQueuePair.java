package dev.verbena.ibverbs.cq;

import dev.verbena.verbs.Failure;
import dev.verbena.verbs.spi.RegionHandle;

/** What a completion queue and its group need from a queue pair. Every call is made under the group's lock. */
public interface AttachedQueuePair {
    int number();

    boolean uses(IbvCompletionQueue queue);

    /**
     * Handles an {@code ibv_wc}. Returns false if the completion must fail the queue pair. The completion queue then
     * calls {@link #failAfterErrorCompletion}, once it is safe to poll again.
     */
    boolean onWorkCompletion(long wc);

    void failAfterErrorCompletion();

    void fail(Failure reason);

    /** Revokes every grant on a region that is about to be deregistered. */
    void revokeGrantsOn(RegionHandle region);
}
