package dev.verbena.soft.engine;

/** A transport's side of one queue pair, from the start of connecting to the end. */
public interface QueuePairTransport {
    /** New requests are in the send queue. */
    void transmit();

    /** Copies any payload that waits to be sent straight from registered memory, so that the memory can be released. */
    void returnLentMemory();

    /**
     * The queue pair has stopped, and is about to flush. The transport must not touch it, or registered memory, again.
     */
    void end(boolean orderly);
}
