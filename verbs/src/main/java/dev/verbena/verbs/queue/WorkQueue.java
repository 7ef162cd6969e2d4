package dev.verbena.verbs.queue;

/** A send or receive queue. As on an adapter, its slots stay in use until their completions have been polled. */
public interface WorkQueue {
    void free(int slots);
}
