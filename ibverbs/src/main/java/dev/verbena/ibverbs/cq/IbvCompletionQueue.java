package dev.verbena.ibverbs.cq;

import dev.verbena.ibverbs.control.RefCount;
import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.ffi.ContextOps;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.Cq;
import dev.verbena.ibverbs.ffi.Verbs.Wc;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.queue.CompletionRing;
import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ibv_cq}. Each work completion goes to its queue pair, which puts the API's completion in a
 * buffer. The application polls that buffer, which grows only to the number of outstanding requests.
 */
public final class IbvCompletionQueue implements CompletionQueueHandle, EventHandler {
    private static final int BATCH = 32;

    private final QueuePairGroup group;
    private final CompletionRing buffer = new CompletionRing(0);
    private final Completion discarded = new Completion();
    private final ContextOps ops;
    private final DriverQuirks quirks;
    private final EventThread eventThread;
    private final EventSink events;
    private final DeviceCounters counters;
    private final CompletionQueue owner;
    private final long token;
    private final MemorySegment scratch = Arena.ofAuto().allocate(BATCH * Wc.STRUCT.size(), Long.BYTES);
    private final RefCount references;
    private final ProgressLock resizeLock = new ProgressLock();
    // The event thread takes these without the group's lock.
    private final AtomicReference<@Nullable Runnable> waker = new AtomicReference<>();
    private final AtomicReference<@Nullable Runnable> solicitedWaker = new AtomicReference<>();

    private final long cq;
    private int capacity;
    private boolean closed;

    /** Providers hold the queue's spin lock while they resize it, so a poll would spin under the group's lock. */
    private boolean resizing;

    private @Nullable Failure overrun;

    public IbvCompletionQueue(
            DeviceServices device, CompletionQueue owner, int capacity, QueuePairGroup group, int groupIndex)
            throws RdmaException {
        this.owner = owner;
        this.group = group;
        IbvPort port = device.port();
        ops = port.ops();
        quirks = port.quirks();
        eventThread = device.eventThread();
        events = device.events();
        counters = device.counters();
        long context = port.contextPointer();
        int vector = groupIndex % Math.max(1, Verbs.Context.NUM_COMP_VECTORS.getInt(context));
        token = eventThread.register(this);
        try {
            cq = NativeLibrary.IBVERBS.callForPointer(
                    "ibv_create_cq", context, capacity, token, eventThread.completionChannel(), vector);
        } catch (ErrnoException e) {
            eventThread.unregister(token);
            throw e.toResourceException("Making a completion queue for " + capacity);
        }
        this.capacity = Cq.CQE.getInt(cq);
        device.references().retain();
        references = new RefCount(() -> {
            NativeLibrary.IBVERBS.call("ibv_destroy_cq", cq);
            device.references().release();
        });
    }

    /** A queue pair holds one until it is destroyed, which may be after the queue is closed. */
    public RefCount references() {
        return references;
    }

    /** Under the group's lock. */
    public boolean isClosed() {
        return closed;
    }

    public QueuePairGroup group() {
        return group;
    }

    /** Under the group's lock, appends a completion for the caller to fill in. Polling it frees that many slots. */
    public Completion add(QueuePair queuePair, WorkQueue queue, int slots) {
        if (overrun != null || closed) {
            queue.free(slots);
            return discarded;
        }
        if (buffer.isFull()) {
            buffer.resize(Math.max(4, 2 * buffer.capacity()));
        }
        return buffer.add(queuePair, queue, slots);
    }

    /** The address to create a queue pair with. Throws if the queue has overrun. */
    public long pointer() throws RdmaException {
        try (var _ = group.hold()) {
            if (overrun != null) {
                throw overrun.toException();
            }
            return cq;
        }
    }

    /** Calls {@code ibv_poll_cq} once, hands each completion to its queue pair, and returns what the call returned. */
    private int pollDevice(int most) {
        int count = ContextOps.call(ops.pollCq(), cq, Math.min(most, BATCH), scratch.address());
        for (int index = 0; index < count; index++) {
            long wc = scratch.address() + index * Wc.STRUCT.size();
            AttachedQueuePair queuePair = group.find(Wc.QP_NUM.getInt(wc));
            if (queuePair != null) {
                queuePair.onWorkCompletion(wc);
            }
        }
        return count;
    }

    /** Under the group's lock, moves all of the device's completions into the buffer. */
    public void drain() {
        int before = buffer.size();
        for (int left = capacity; !closed && left >= 0 && pollDevice(BATCH) > 0; ) {
            left -= BATCH;
        }
        if (buffer.size() > before) {
            wakeWaiters();
        }
    }

    @Override
    public void poll(CompletionList into) throws RdmaException {
        try (var _ = group.hold()) {
            if (closed) {
                throw Failures.closed("completion queue");
            }
            int result = fillBuffer(into.room());
            if (result < 0 && buffer.size() == 0 && overrun == null) {
                throw Failure.of(
                                Cause.DEVICE_FAULT,
                                "Polling a completion queue failed",
                                "ibv_poll_cq returned " + result + ".")
                        .toException();
            }
            if (buffer.size() == 0 && overrun != null) {
                throw overrun.toException();
            }
            buffer.poll(into);
            if (buffer.size() > 0) {
                wakeWaiters();
            }
        }
    }

    /** Polls the device until the buffer has so many completions. Returns what {@code ibv_poll_cq} returned last. */
    private int fillBuffer(int target) {
        int count = 0;
        // Some work completions, such as flushed ones, add nothing to the buffer. So one poll may not be enough.
        for (boolean more = !resizing; more && buffer.size() < target; ) {
            int wanted = Math.min(BATCH, target - buffer.size());
            count = pollDevice(wanted);
            more = count == wanted;
        }
        return count;
    }

    @Override
    public boolean arm(Runnable waker, boolean solicitedOnly) {
        try (var _ = group.hold()) {
            if (closed || overrun != null || buffer.size() > 0) {
                return false;
            }
            (solicitedOnly ? solicitedWaker : this.waker).set(waker);
            // Some devices keep only the latest request, and another waiter may want every completion.
            boolean only = solicitedOnly && this.waker.get() == null && !quirks.ignoresSolicitedNotification();
            // mana refuses to arm for solicited completions only (mana_arm_cq).
            if (!resizing && ContextOps.call(ops.reqNotifyCq(), cq, only ? 1 : 0, 0) != 0 && only) {
                ContextOps.call(ops.reqNotifyCq(), cq, 0, 0);
            }
            // The device raises no event for a completion that came before the request.
            return fillBuffer(1) >= 0 && buffer.size() == 0;
        }
    }

    /** Wakes the waiters for completions in the buffer. The device raises no event for those. */
    public void wakeWaiters() {
        wake(waker);
        wake(solicitedWaker);
    }

    private static void wake(AtomicReference<@Nullable Runnable> armed) {
        Runnable waker = armed.get() == null ? null : armed.getAndSet(null);
        if (waker != null) {
            waker.run();
        }
    }

    @Override
    public void onCompletionEvent() {
        wakeWaiters();
    }

    @Override
    public void onAsyncEvent(int type) {
        try (var _ = group.hold()) {
            if (closed || overrun != null) {
                return;
            }
            Failure failure = Failure.of(
                    Cause.QUEUE_OVERRUN, "A completion queue overran", "It has room for " + capacity + " completions.");
            // The completions that it holds can still be polled. Those that the queue pairs flush from now on are lost.
            drain();
            overrun = failure;
            counters.add(DeviceCounters.Name.QUEUE_OVERRUNS, 1);
            events.raise(AsyncEvent.Kind.CQ_ERR, owner, failure);
            onFailure(failure);
        }
    }

    @Override
    public void onFailure(Failure failure) {
        try (var _ = group.hold()) {
            group.queuePairs().stream()
                    .filter(queuePair -> queuePair.uses(this))
                    .forEach(queuePair -> queuePair.fail(failure));
            wakeWaiters();
        }
    }

    @Override
    public int capacity() {
        try (var _ = group.hold()) {
            return capacity;
        }
    }

    @Override
    public void resize(int wanted) throws RdmaException {
        try (var _ = resizeLock.hold()) {
            try (var _ = group.hold()) {
                if (closed) {
                    throw new ClosedResourceException("The completion queue is closed");
                }
                drain();
                buffer.checkFitsIn(wanted);
                references.retain();
                resizing = true;
            }
            try {
                NativeLibrary.IBVERBS.callChecked("ibv_resize_cq", cq, wanted);
            } catch (ErrnoException e) {
                throw e.toResourceException("Resizing a completion queue to " + wanted);
            } finally {
                try (var _ = group.hold()) {
                    capacity = Cq.CQE.getInt(cq);
                    resizing = false;
                    // Those that began to wait meanwhile have not armed the device's queue.
                    wakeWaiters();
                }
                references.release();
            }
        }
    }

    @Override
    public void close() {
        try (var _ = group.hold()) {
            eventThread.unregister(token);
            closed = true;
            buffer.clear();
            wakeWaiters();
        }
        references.release();
    }
}
