package dev.verbena.ibverbs.cq;

import dev.verbena.verbs.Failure;

/** What a completion queue and its group need from a queue pair. Every call is made under the group's lock. */
public interface AttachedQueuePair {
    int number();

    boolean uses(IbvCompletionQueue queue);

    /** Handles an {@code ibv_wc}. It must not poll, since the caller is in the middle of a batch. */
    void onWorkCompletion(long wc);

    void fail(Failure reason);

    /** The native queue pair is gone. This takes its last completions, and removes it from the group. */
    void onDestroyed();
}
