package dev.verbena.soft.engine;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A completion queue. Whoever polls it does its group's work. */
public final class SoftCompletionQueue implements CompletionQueueHandle {
    /** A completion, and the work queue slots that polling it frees. */
    static final class Entry {
        final Completion completion = new Completion();

        @Nullable
        WorkQueue queue;

        int slots;
    }

    final ProgressGroup group;
    private final Set<SoftQueuePair> queuePairs = new LinkedHashSet<>();
    private final CompletionQueue owner;
    private final EventSink events;

    private final Entry discarded = new Entry();
    private Entry[] entries = {};
    private int head;
    private @Nullable Runnable waker;
    private @Nullable Runnable solicitedWaker;

    // Also read without the lock, as hints that at worst put a completion off until the next poll.
    private int size;
    private boolean closed;
    private @Nullable Failure overrun;

    SoftCompletionQueue(CompletionQueue owner, ProgressGroup group, EventSink events, int capacity) {
        this.owner = owner;
        this.group = group;
        this.events = events;

        reallocate(capacity);
    }

    /**
     * Adds a completion that has invalidated nothing, and returns it for the caller to add to.
     *
     * @param slots the work queue slots that polling it frees
     */
    Completion add(SoftQueuePair from, WorkRequest request, Status status, long length, WorkQueue queue, int slots) {
        if (size == entries.length || overrun != null) {
            overrun("It held all the " + size + " completions that it has room for when another came.");
            queue.free(slots);
            return discarded.completion;
        }
        int tail = head + size++;
        Entry entry = entries[tail < entries.length ? tail : tail - entries.length];
        entry.slots = slots;
        setQueues(entry, queue, from.owner);
        Completion completion = entry.completion;
        completion.set(request.id, request.opcode, status, length);
        wakeArmed();
        if (status != Status.SUCCESS) {
            markUrgent();
        }
        return completion;
    }

    // An entry mostly sees the same queue again, and storing a reference costs a collector's barrier.
    @SuppressWarnings("ReferenceEquality")
    private static void setQueues(Entry entry, WorkQueue queue, QueuePair owner) {
        if (entry.queue != queue || entry.completion.queuePair != owner) {
            entry.queue = queue;
            entry.completion.queuePair = owner;
        }
    }

    /** Ends the waits for a solicited or failed completion. */
    void markUrgent() {
        Runnable armed = solicitedWaker;
        if (armed != null) {
            solicitedWaker = null;
            group.wake(armed);
        }
    }

    private void wakeArmed() {
        Runnable armed = waker;
        if (armed != null) {
            waker = null;
            group.wake(armed);
        }
    }

    /** Puts the queue in the overrun state, which fails its queue pairs. Needs the group's lock. */
    public void overrun(String fact) {
        if (overrun != null) {
            return;
        }
        Failure failure = Failure.of(Cause.QUEUE_OVERRUN, "A completion queue overran", fact);
        overrun = failure;
        group.counters().increment(Counter.QUEUE_OVERRUNS);
        events.raise(AsyncEvent.Kind.CQ_ERR, owner, failure);
        wakeAll();
        // Deferred, because one of the queue pairs is in the middle of completing a request.
        group.newTimer(this::failQueuePairs).armIn(0);
    }

    private void failQueuePairs() {
        for (SoftQueuePair queuePair : queuePairs) {
            queuePair.fail(Fault.of(requireNonNull(overrun)));
        }
    }

    /** Refuses a new queue pair, once the queue has overrun. */
    void checkUsable() throws RdmaException {
        if (overrun != null) {
            throw overrun.toException();
        }
    }

    @Override
    public void poll(CompletionList into) throws RdmaException {
        long now = group.now();
        group.notePoll(now);
        if (!isQuiet()) {
            group.lock();
        } else if (!group.tryLockToPoll()) {
            Thread.onSpinWait();
            return;
        }
        try {
            if (!closed) {
                group.step(now, size == 0);
            }
            drain(into);
        } finally {
            group.unlock();
        }
    }

    private boolean isQuiet() {
        return size == 0 && !closed && overrun == null;
    }

    private void drain(CompletionList into) throws RdmaException {
        if (closed) {
            throw Failures.closed("completion queue");
        }
        if (size == 0 && overrun != null) {
            failQueuePairs();
            throw overrun.toException();
        }
        for (int count = Math.min(size, into.room()); count > 0; count--) {
            Entry entry = entries[head];
            into.add().copyFrom(entry.completion);
            requireNonNull(entry.queue).free(entry.slots);
            head = head + 1 == entries.length ? 0 : head + 1;
            size--;
        }
    }

    @Override
    public boolean arm(Runnable waker, boolean solicitedOnly) {
        group.lock();
        try {
            if (!isQuiet()) {
                return false;
            }
            if (solicitedOnly) {
                solicitedWaker = waker;
            } else {
                this.waker = waker;
            }
            return true;
        } finally {
            group.unlock();
        }
    }

    @Override
    public int capacity() {
        group.lock();
        try {
            return entries.length;
        } finally {
            group.unlock();
        }
    }

    @Override
    public void resize(int capacity) {
        group.run(() -> {
            if (capacity < size) {
                throw new IllegalArgumentException(
                        "capacity is " + capacity + ", but the queue holds " + size + " completions");
            }
            reallocate(capacity);
        });
    }

    private void reallocate(int capacity) {
        Entry[] resized = new Entry[capacity];
        Arrays.setAll(resized, at -> at < entries.length ? entries[(head + at) % entries.length] : new Entry());
        entries = resized;
        head = 0;
    }

    @Override
    public void close() {
        group.run(() -> {
            // Receives that came from a shared queue give their slots back to it.
            for (int at = 0; at < size; at++) {
                Entry entry = entries[(head + at) % entries.length];
                requireNonNull(entry.queue).free(entry.slots);
            }
            size = 0;
            closed = true;
            wakeAll();
        });
    }

    private void wakeAll() {
        wakeArmed();
        markUrgent();
    }

    void attach(SoftQueuePair queuePair) {
        queuePairs.add(queuePair);
    }

    void detach(SoftQueuePair queuePair) {
        queuePairs.remove(queuePair);
    }
}
