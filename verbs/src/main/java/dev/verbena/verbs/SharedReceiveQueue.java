package dev.verbena.verbs;

import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import dev.verbena.verbs.support.Checks;
import java.util.Optional;

/**
 * A receive queue that several queue pairs share. A receive completes on the completion queue of the queue pair that
 * consumed it. A queue pair that fails does not flush the receives that are still in the shared queue.
 * C name: {@code ibv_srq}.
 */
public final class SharedReceiveQueue implements AutoCloseable {
    final SharedReceiveQueueHandle handle;
    final Lifetime lifetime;
    final ResourceEvents events = new ResourceEvents();
    private final ProtectionDomain domain;
    private final int depth;
    private final int scatterEntries;
    private final ReceiveBatch single;

    SharedReceiveQueue(ProtectionDomain domain, int depth, int scatterEntries) throws RdmaException {
        this.domain = domain;
        this.depth = depth;
        this.scatterEntries = scatterEntries;
        handle = domain.handle.createSharedReceiveQueue(this, depth, scatterEntries);
        lifetime = new Lifetime(Lifetime.Kind.SHARED_RECEIVE_QUEUE, this::release, domain.lifetime);
        single = receiveBatch(1);
    }

    public ProtectionDomain domain() {
        return domain;
    }

    public int depth() {
        return depth;
    }

    /** A new batch for up to {@code capacity} receives. */
    public ReceiveBatch receiveBatch(int capacity) {
        Checks.between("capacity", capacity, 1, depth);
        return new ReceiveBatch(domain, capacity, scatterEntries, handle::postReceives);
    }

    /**
     * Posts one receive, as a {@link ReceiveBatch} would, from any thread. Returns false if the queue is full. C name:
     * {@code ibv_post_srq_recv}.
     */
    public boolean postReceive(long id, MemoryRegion region, long offset, long length) {
        return single.postOne(id, region, offset, length);
    }

    /**
     * Asks for one {@code SRQ_LIMIT_REACHED} event, when a message leaves fewer than {@code level} receives. 0 cancels
     * that. C name: {@code srq_limit}.
     */
    public void armLowWater(int level) throws RdmaException {
        Checks.between("level", level, 0, depth);
        lifetime.checkOpen();
        handle.armLowWater(level);
    }

    /**
     * Takes the oldest event about this queue, if there is one. The newest 64 are kept, until the queue is closed.
     * {@link Device#pollEvent} has the same events, and taking one here does not take it there.
     */
    public Optional<AsyncEvent> pollEvent() {
        return events.poll();
    }

    /** Closes the queue pairs that use the queue. The receives that are left get no completion. */
    @Override
    public void close() {
        lifetime.close();
    }

    private void release() {
        handle.close();
        events.close();
        domain.device().events.removeEventsOf(this);
    }
}
