package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.SrqInitAttr;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import dev.verbena.verbs.spi.WorkList;
import java.lang.foreign.Arena;

/** A shared receive queue. */
final class AdapterSharedReceiveQueue implements SharedReceiveQueueHandle, EventLoop.Owner {
    final ReceiveShadow shadow;
    private final AdapterDevice device;
    private final SharedReceiveQueue owner;
    private final long token;
    private long srq;

    AdapterSharedReceiveQueue(AdapterDomain domain, SharedReceiveQueue owner, int depth, int entries)
            throws RdmaException {
        this.device = domain.device();
        this.owner = owner;
        shadow = new ReceiveShadow(device, depth, entries);
        token = device.loop.register(this);
        try (Arena arena = Arena.ofConfined()) {
            long attributes = SrqInitAttr.STRUCT.in(arena);
            SrqInitAttr.SRQ_CONTEXT.set(attributes, token);
            SrqInitAttr.MAX_WR.set(attributes, depth);
            SrqInitAttr.MAX_SGE.set(attributes, entries);
            srq = Library.VERBS.create("ibv_create_srq", domain.pd(), attributes);
        } catch (Errno e) {
            device.loop.forget(token);
            throw e.refused("Making a shared receive queue for " + depth + " receives of " + entries + " entries");
        }
    }

    synchronized long pointer() {
        if (srq == 0) {
            throw new IllegalStateException("The shared receive queue is closed");
        }
        return srq;
    }

    @Override
    public synchronized boolean postReceives(WorkList requests) {
        long queue = pointer();
        if (!shadow.record(requests)) {
            return false;
        }
        int error = shadow.submit(device.adapter.operations.postSharedReceive(), queue);
        if (error != 0) {
            shadow.dropRefused();
            throw new IllegalStateException(
                    "The shared receive queue has failed. " + new Errno("ibv_post_srq_recv", error).fact());
        }
        return true;
    }

    @Override
    public synchronized void armLowWater(int level) throws RdmaException {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = Verbs.SrqAttr.STRUCT.in(arena);
            Verbs.SrqAttr.SRQ_LIMIT.set(attributes, level);
            Library.VERBS.check("ibv_modify_srq", pointer(), attributes, Verbs.IBV_SRQ_LIMIT);
        } catch (Errno e) {
            throw e.refused("Setting a low-water mark of " + level);
        }
    }

    @Override
    public void onAsyncEvent(int type) {
        if (type == Verbs.IBV_EVENT_SRQ_ERR) {
            onFailure(Failure.of(Cause.DEVICE_FAULT, "A shared receive queue failed"));
        } else {
            device.events.raise(AsyncEvent.Kind.SRQ_LIMIT_REACHED, owner, null);
        }
    }

    @Override
    public void onFailure(Failure failure) {
        device.events.raise(AsyncEvent.Kind.SRQ_ERR, owner, failure);
    }

    @Override
    public synchronized void close() {
        device.loop.forget(token);
        Library.VERBS.call("ibv_destroy_srq", srq);
        srq = 0;
    }
}
