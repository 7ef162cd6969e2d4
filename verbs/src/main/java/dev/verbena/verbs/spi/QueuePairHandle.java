package dev.verbena.verbs.spi;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ServiceAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue pair and its connection. */
public interface QueuePairHandle {
    int number();

    QueuePair.State state();

    /** Posts all the requests, or none if they do not fit. Keeps no reference to the list. */
    boolean postSends(WorkList requests);

    /** As {@link #postSends}. */
    boolean postReceives(WorkList requests);

    GrantHandle createGrant() throws RdmaException;

    void beginConnect(InetSocketAddress peer, byte[] privateData, long timeout);

    /** Only with {@link Capability#SERVICE_IDS}. */
    default void beginConnect(ServiceAddress service, byte[] privateData, long timeout) {
        throw new UnsupportedOperationException();
    }

    /** Waits until the queue pair is no longer in the state, and tells whether it has left it. */
    boolean awaitLeaving(QueuePair.State state, long timeout) throws InterruptedException;

    /** Ends the connection in an orderly way and flushes the queues. The reason is kept, unless a fault came first. */
    void disconnect(Failure reason);

    /** The first fault, with the number of requests flushed so far. */
    @Nullable
    Failure failure();

    ConnectionParameters peer();

    Map<String, Long> readCounters();

    /** Only with {@link Capability#MANUAL_CONNECTION}, and with all the attributes that the transition needs. */
    default void modify(QueuePair.State state, QueuePairAttributes attributes) throws RdmaException {
        throw new UnsupportedOperationException();
    }

    void close();
}
