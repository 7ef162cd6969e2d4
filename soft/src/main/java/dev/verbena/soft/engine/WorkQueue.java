package dev.verbena.soft.engine;

/** A queue whose slots stay taken, as on an adapter, until their completions have been polled. */
interface WorkQueue {
    void free(int slots);
}
