package dev.verbena.soft.engine;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.spi.AddressVectorHandle;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A protection domain. */
final class SoftProtectionDomain implements DomainHandle {
    private final SoftDevice device;

    SoftProtectionDomain(SoftDevice device) {
        this.device = device;
    }

    @Override
    public RegionHandle register(MemorySegment memory, int rights) throws RdmaException {
        return device.regions().add(this, memory, rights);
    }

    @Override
    public QueuePairHandle createQueuePair(
            QueuePair owner,
            CompletionQueueHandle sends,
            CompletionQueueHandle receives,
            @Nullable SharedReceiveQueueHandle shared,
            QueuePairOptions options)
            throws RdmaException {
        SoftQueuePair queuePair = new SoftQueuePair(
                owner,
                device,
                this,
                device.queuePairNumbers().take(),
                (SoftCompletionQueue) sends,
                (SoftCompletionQueue) receives,
                (SharedReceiveRing) shared,
                options);
        try {
            queuePair.attach();
        } catch (RdmaException e) {
            queuePair.close();
            throw e;
        }
        return queuePair;
    }

    @Override
    public SharedReceiveQueueHandle createSharedReceiveQueue(SharedReceiveQueue owner, int depth, int scatterEntries) {
        return new SharedReceiveRing(
                depth, scatterEntries, () -> device.events().raise(AsyncEvent.Kind.SRQ_LIMIT_REACHED, owner, null));
    }

    @Override
    public AddressVectorHandle createRoute(PortAddress address) throws RdmaException {
        return device.infiniband().createRoute(address);
    }

    @Override
    public void close() {}
}
