package dev.verbena.verbs.spi;

import dev.verbena.verbs.RdmaException;

/** A caller that waits for an answer. The API answers at most once. */
public interface RequestHandle {
    /** The caller, with the read depths as this side would have them if it agreed to all that was asked. */
    Peer peer();

    void accept(QueuePairHandle queuePair, byte[] privateData) throws RdmaException;

    void reject(byte[] privateData);
}
