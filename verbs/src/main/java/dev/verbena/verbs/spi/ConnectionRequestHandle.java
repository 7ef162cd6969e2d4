package dev.verbena.verbs.spi;

import dev.verbena.verbs.RdmaException;

/** A pending connection request. The API accepts or rejects it at most once. */
public interface ConnectionRequestHandle {
    /** The client. The read depths are what this side would have if it agreed to the client's values. */
    ConnectionParameters peer();

    void accept(QueuePairHandle queuePair, byte[] privateData) throws RdmaException;

    void reject(byte[] privateData);
}
