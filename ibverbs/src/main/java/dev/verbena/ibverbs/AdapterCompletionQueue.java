package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.Cq;
import dev.verbena.ibverbs.Verbs.Wc;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.support.Failures;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A completion queue. What the adapter gives passes through its queue pair's shadow queues into a {@link Backlog}. */
final class AdapterCompletionQueue implements CompletionQueueHandle, EventLoop.Owner {
    private static final int BATCH = 32;
    private static final long SPIN_NANOS = 50_000;

    final Group group;
    final Backlog backlog = new Backlog();
    private final AdapterDevice device;
    private final CompletionQueue owner;
    private final long token;
    private final MemorySegment scratch = Arena.ofAuto().allocate(BATCH * Wc.STRUCT.size(), Long.BYTES);
    private final List<AdapterQueuePair> faulted = new ArrayList<>();
    private final Object wakeUps = new Object();
    private volatile long wakeUpCount;
    private long cq;
    private int capacity;
    private int waiters;
    private @Nullable Failure overrun;

    AdapterCompletionQueue(AdapterDevice device, CompletionQueue owner, int capacity, int groupIndex)
            throws RdmaException {
        this.device = device;
        this.owner = owner;
        group = device.groups.get(groupIndex);
        long context = device.adapter.context;
        int vector = groupIndex % Math.max(1, Verbs.Context.NUM_COMP_VECTORS.getInt(context));
        token = device.loop.register(this);
        try {
            cq = Library.VERBS.create("ibv_create_cq", context, capacity, token, device.loop.completionChannel, vector);
        } catch (Errno e) {
            device.loop.forget(token);
            throw e.refused("Making a completion queue for " + capacity);
        }
        this.capacity = Cq.CQE.getInt(cq);
    }

    /** For a new queue pair. */
    long pointer() throws RdmaException {
        if (overrun != null) {
            throw overrun.toException();
        }
        return cq;
    }

    /** Takes up to so many completions from the adapter, and returns how many there were. */
    private int fetch(int most) {
        int count =
                Operations.call(device.adapter.operations.pollQueue(), cq, Math.min(most, BATCH), scratch.address());
        for (int index = 0; index < count; index++) {
            long wc = scratch.address() + index * Wc.STRUCT.size();
            AdapterQueuePair queuePair = group.find(Wc.QP_NUM.getInt(wc));
            if (queuePair != null && !queuePair.onCompletion(wc)) {
                faulted.add(queuePair);
            }
        }
        // Only now, since failing a queue pair polls again.
        while (!faulted.isEmpty()) {
            faulted.removeLast().onFaultSeen();
        }
        return count;
    }

    /** Takes all that the adapter has. */
    void fetchAll() {
        int before = backlog.size();
        for (int left = capacity; left >= 0 && fetch(BATCH) > 0; ) {
            left -= BATCH;
        }
        if (backlog.size() > before) {
            wake();
        }
    }

    @Override
    public void poll(CompletionList into) throws RdmaException {
        synchronized (group) {
            if (cq == 0) {
                throw Failures.closed("completion queue");
            }
            // A completion may stand for nothing that the program asked to hear of.
            boolean more = true;
            while (more && backlog.size() < into.room()) {
                int wanted = Math.min(BATCH, into.room() - backlog.size());
                int count = fetch(wanted);
                if (count < 0 && backlog.size() == 0 && overrun == null) {
                    throw Failure.of(
                                    Cause.DEVICE_FAULT,
                                    "Polling a completion queue failed",
                                    "ibv_poll_cq returned " + count + ".")
                            .toException();
                }
                more = count == wanted;
            }
            if (backlog.size() == 0 && overrun != null) {
                throw overrun.toException();
            }
            backlog.drain(into);
            if (backlog.size() > 0) {
                wake();
            }
        }
    }

    @Override
    public void await(CompletionList into, boolean solicitedOnly, long timeout)
            throws RdmaException, InterruptedException {
        long start = System.nanoTime();
        boolean spins = !solicitedOnly && !Thread.currentThread().isVirtual();
        do {
            poll(into);
        } while (into.size() == 0 && spins && System.nanoTime() - start < Math.min(timeout, SPIN_NANOS));
        while (into.size() == 0 && System.nanoTime() - start < timeout) {
            long seen = arm(into, solicitedOnly);
            try {
                if (into.size() == 0) {
                    sleep(seen, start + timeout);
                    poll(into);
                }
            } finally {
                synchronized (group) {
                    waiters--;
                }
            }
        }
    }

    /** Asks for an event, and then polls for what came just before. */
    private long arm(CompletionList into, boolean solicitedOnly) throws RdmaException {
        synchronized (group) {
            long seen = wakeUpCount;
            if (cq != 0) {
                // Some adapters keep only the latest request, and another waiter may want every completion.
                // siw never raises an event for a solicited one, and waking too often is better than never.
                boolean only = solicitedOnly && waiters == 0 && !device.isSiw;
                Operations.call(device.adapter.operations.requestNotification(), cq, only ? 1 : 0, 0);
            }
            poll(into);
            waiters++;
            return seen;
        }
    }

    private void sleep(long seen, long deadline) throws InterruptedException {
        synchronized (wakeUps) {
            while (wakeUpCount == seen && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(wakeUps, deadline - System.nanoTime());
            }
        }
    }

    /** Under the group's lock, tells waiters of what the adapter knows nothing of. */
    void wake() {
        if (waiters > 0) {
            onCompletionEvent();
        }
    }

    @Override
    public void onCompletionEvent() {
        synchronized (wakeUps) {
            wakeUpCount++;
            wakeUps.notifyAll();
        }
    }

    @Override
    public void onAsyncEvent(int type) {
        synchronized (group) {
            if (cq == 0 || overrun != null) {
                return;
            }
            Failure failure = Failure.of(
                    Cause.QUEUE_OVERRUN, "A completion queue overran", "It has room for " + capacity + " completions.");
            // What it held can still be taken. What the queue pairs go on to flush has no room.
            fetchAll();
            overrun = failure;
            device.count("queue_overruns", 1);
            device.events.raise(AsyncEvent.Kind.CQ_ERR, owner, failure);
            onFailure(failure);
        }
    }

    @Override
    public void onFailure(Failure failure) {
        synchronized (group) {
            group.queuePairs().stream()
                    .filter(queuePair -> queuePair.uses(this))
                    .forEach(queuePair -> queuePair.fail(failure));
            wake();
        }
    }

    boolean hasOverrun() {
        return overrun != null;
    }

    @Override
    public int capacity() {
        synchronized (group) {
            return capacity;
        }
    }

    @Override
    public void resize(int wanted) throws RdmaException {
        synchronized (group) {
            if (cq == 0) {
                throw new IllegalStateException("The completion queue is closed");
            }
            fetchAll();
            if (wanted < backlog.size()) {
                throw new IllegalArgumentException(
                        "capacity is " + wanted + ", but the queue holds " + backlog.size() + " completions");
            }
            try {
                Library.VERBS.check("ibv_resize_cq", cq, wanted);
            } catch (Errno e) {
                throw e.refused("Resizing a completion queue to " + wanted);
            }
            capacity = Cq.CQE.getInt(cq);
        }
    }

    @Override
    public void close() {
        synchronized (group) {
            device.loop.forget(token);
            Library.VERBS.call("ibv_destroy_cq", cq);
            cq = 0;
            backlog.clear();
            wake();
        }
    }
}
