package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.control.RefCount;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.SrqInitAttr;
import dev.verbena.ibverbs.memory.NativeProtectionDomain;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_srq}. */
public final class IbvSharedReceiveQueue implements SharedReceiveQueueHandle, EventHandler {
    private final ProgressLock lock = new ProgressLock();
    private final ReceiveQueueSlots slots;
    private final EventThread eventThread;
    private final EventSink events;
    private final SharedReceiveQueue owner;
    private final long token;
    private final long srq;
    private final RefCount references;
    private boolean closed;

    /** Why no new queue pair may use the queue. */
    private volatile @Nullable Failure failure;

    public IbvSharedReceiveQueue(
            DeviceServices device, NativeProtectionDomain domain, SharedReceiveQueue owner, int depth, int entries)
            throws RdmaException {
        eventThread = device.eventThread();
        events = device.events();
        this.owner = owner;
        IbvPort port = device.port();
        slots = new ReceiveQueueSlots(port.ops().postSrqRecv(), port.quirks(), depth, entries, this::onFailure);
        token = eventThread.register(this);
        try (Arena arena = Arena.ofConfined()) {
            long attributes = SrqInitAttr.STRUCT.allocate(arena);
            SrqInitAttr.SRQ_CONTEXT.set(attributes, token);
            SrqInitAttr.MAX_WR.set(attributes, depth);
            SrqInitAttr.MAX_SGE.set(attributes, entries);
            srq = NativeLibrary.IBVERBS.callForPointer("ibv_create_srq", domain.pointer(), attributes);
        } catch (ErrnoException e) {
            eventThread.unregister(token);
            throw e.toResourceException(
                    "Making a shared receive queue for " + depth + " receives of " + entries + " entries");
        }
        domain.references().retain();
        references = new RefCount(() -> {
            NativeLibrary.IBVERBS.call("ibv_destroy_srq", srq);
            domain.references().release();
        });
    }

    /** A queue pair holds one until it is destroyed, which may be after the queue is closed. */
    public RefCount references() {
        return references;
    }

    ReceiveQueueSlots slots() {
        return slots;
    }

    /** The address to create a queue pair with. Throws if the queue has failed. */
    public long pointer() throws RdmaException {
        Failure reason = failure;
        if (reason != null) {
            throw reason.toException();
        }
        return srq;
    }

    private void checkOpen() {
        if (closed) {
            throw new ClosedResourceException("The shared receive queue is closed");
        }
    }

    @Override
    public boolean postReceives(WorkList requests) {
        try (var _ = lock.hold()) {
            checkOpen();
            if (!slots.record(requests)) {
                return false;
            }
            int error = slots.post(srq);
            if (error != 0) {
                slots.dropUnposted();
                throw new IllegalStateException("The shared receive queue has failed. "
                        + new ErrnoException("ibv_post_srq_recv", error).fact());
            }
            return true;
        }
    }

    @Override
    public void armLowWater(int level) throws RdmaException {
        try (var _ = lock.hold()) {
            checkOpen();
            references.retain();
        }
        try (Arena arena = Arena.ofConfined()) {
            long attributes = Verbs.SrqAttr.STRUCT.allocate(arena);
            Verbs.SrqAttr.SRQ_LIMIT.set(attributes, level);
            NativeLibrary.IBVERBS.callChecked("ibv_modify_srq", srq, attributes, Verbs.IBV_SRQ_LIMIT);
        } catch (ErrnoException e) {
            throw e.toResourceException("Setting a low-water mark of " + level);
        } finally {
            references.release();
        }
    }

    @Override
    public void onAsyncEvent(int type) {
        if (type == Verbs.IBV_EVENT_SRQ_ERR) {
            onFailure(Failure.of(Cause.DEVICE_FAULT, "A shared receive queue failed"));
        } else {
            events.raise(AsyncEvent.Kind.SRQ_LIMIT_REACHED, owner, null);
        }
    }

    @Override
    public void onFailure(Failure failure) {
        this.failure = failure;
        events.raise(AsyncEvent.Kind.SRQ_ERR, owner, failure);
    }

    @Override
    public void close() {
        try (var _ = lock.hold()) {
            eventThread.unregister(token);
            closed = true;
        }
        slots.withRegions(ReceiveRegions::close);
        references.release();
    }
}
