package dev.verbena.soft.engine;

import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ListenerHandle;
import java.net.InetSocketAddress;

/** A transport's side of one device. Its methods are called with no lock held, unless they say otherwise. */
public interface ConnectionManager {
    /** Asked once, for where the device's queue pairs get their numbers. */
    default QueuePairNumbers queuePairNumbers() {
        return new QueuePairNumbers(0);
    }

    /** Under the group's lock, gives the queue pair a {@link Link} that will establish it or fail it in time. */
    void connect(SoftQueuePair queuePair, InetSocketAddress peer, byte[] privateData, long timeout);

    ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException;

    /** Under the group's lock, has all its links {@linkplain Link#returnLentMemory return lent memory}. */
    void returnLentMemory(ProgressGroup group);

    /** Waits a moment for connections that have ended to take their leave. */
    void close();

    /** Frees the transport's native buffers, once the device's groups are closed. */
    default void freeBuffers() {}
}
