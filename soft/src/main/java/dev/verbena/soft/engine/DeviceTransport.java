package dev.verbena.soft.engine;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ListenerHandle;
import java.net.InetSocketAddress;

/** A transport's side of one device. Its methods are called with no lock held, unless they say otherwise. */
public interface DeviceTransport {
    /** Asked once, for where the device's queue pairs get their numbers. */
    default QueuePairNumbers queuePairNumbers() {
        return new QueuePairNumbers(0);
    }

    /** Under the group's lock, starts an active open, which establishes or fails the queue pair within the timeout. */
    void connect(SoftQueuePair queuePair, InetSocketAddress peer, byte[] privateData, long timeout);

    ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException;

    /**
     * Under the group's lock, has all its queue pairs {@linkplain QueuePairTransport#returnLentMemory return lent
     * memory}.
     */
    void returnLentMemory(ProgressGroup group);

    /** Waits a short time for connections that have ended to finish closing on the wire. */
    void close();

    /** Frees the transport's native buffers, once the device's groups are closed. */
    default void freeBuffers() {}
}
