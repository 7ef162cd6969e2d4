package dev.verbena.verbs.spi;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SharedReceiveQueue;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A protection domain. */
public interface DomainHandle {
    /** Registers native, shared memory with the given {@link Rights}. */
    RegionHandle register(MemorySegment memory, int rights) throws RdmaException;

    QueuePairHandle createQueuePair(
            QueuePair owner,
            CompletionQueueHandle sends,
            CompletionQueueHandle receives,
            @Nullable SharedReceiveQueueHandle shared,
            QueuePairOptions options)
            throws RdmaException;

    SharedReceiveQueueHandle createSharedReceiveQueue(SharedReceiveQueue owner, int depth, int scatterEntries)
            throws RdmaException;

    /** Only with {@link Capability#DATAGRAMS}. */
    default RouteHandle createRoute(PortAddress address) throws RdmaException {
        throw new UnsupportedOperationException();
    }

    void close();
}
