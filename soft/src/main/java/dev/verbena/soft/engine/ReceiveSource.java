package dev.verbena.soft.engine;

import dev.verbena.verbs.spi.WorkRequest;

/** Supplies the receive for each incoming message. It is called under the lock of the queue pair's group. */
public interface ReceiveSource {
    /** Removes the oldest posted receive and copies it to {@code into}. Returns false if none is posted. */
    boolean take(WorkRequest into);
}
