package dev.verbena.soft.engine;

/** A transport's side of one queue pair, from the start of connecting to the end. */
public interface Link {
    /** New requests are in the send queue. */
    void transmit();

    /** Stops reading registered memory for what it has already framed. */
    void returnLentMemory();

    /** The queue pair has stopped, and is about to flush. The link must not touch it, or registered memory, again. */
    void end(boolean orderly);
}
