package dev.verbena.ibverbs.wq;

import dev.verbena.verbs.queue.Fault;

/** A queue pair, as the receive queue whose receives it consumes sees it. Neither call may be made under a group's lock. */
public interface ReceiveConsumer {
    /** Takes the completions that the device has for it. If it is failing, this waits until it has failed. */
    void settle();

    /** Fails it, and returns once the device has no completion left for it. */
    void failAndWait(Fault fault);
}
