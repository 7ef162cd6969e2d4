package dev.verbena.soft.engine;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.CompletionRing;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A completion queue. Whoever polls it does its group's work. */
public final class SoftCompletionQueue implements CompletionQueueHandle {
    final ProgressGroup group;
    private final Set<SoftQueuePair> queuePairs = new LinkedHashSet<>();
    private final CompletionQueue owner;
    private final EventSink events;

    private final Completion discarded = new Completion();
    private @Nullable Runnable waker;
    private @Nullable Runnable solicitedWaker;

    // Also read without the lock, as hints that at worst put a completion off until the next poll.
    private final CompletionRing ring;
    private boolean closed;
    private @Nullable Failure overrun;

    SoftCompletionQueue(CompletionQueue owner, ProgressGroup group, EventSink events, int capacity) {
        this.owner = owner;
        this.group = group;
        this.events = events;
        ring = new CompletionRing(capacity);
    }

    /** Where one of a queue pair's queues reports. */
    CompletionSink sinkOf(SoftQueuePair from) {
        return new CompletionSink() {
            @Override
            public Completion add(WorkRequest request, Status status, long length, WorkQueue queue, int slots) {
                return SoftCompletionQueue.this.add(from, request, status, length, queue, slots);
            }

            @Override
            public void publish(boolean solicited) {
                if (solicited) {
                    markUrgent();
                }
            }
        };
    }

    private Completion add(
            SoftQueuePair from, WorkRequest request, Status status, long length, WorkQueue queue, int slots) {
        if (ring.isFull() || overrun != null) {
            overrun("It held all the " + ring.size() + " completions that it has room for when another came.");
            queue.free(slots);
            return discarded;
        }
        Completion completion = ring.add(from.owner, queue, slots);
        completion.set(request.id, request.opcode, status, length);
        wakeArmed();
        if (status != Status.SUCCESS) {
            markUrgent();
        }
        return completion;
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
        long now = group.beginPoll();
        if (!isQuiet()) {
            group.lock();
        } else if (!group.lockToPoll()) {
            Thread.onSpinWait();
            return;
        }
        try {
            if (!closed) {
                group.heldPosts().onPoll(now);
                group.step(now, ring.size() == 0);
            }
            drain(into);
        } finally {
            group.unlock();
        }
    }

    private boolean isQuiet() {
        return ring.size() == 0 && !closed && overrun == null;
    }

    private void drain(CompletionList into) throws RdmaException {
        if (closed) {
            throw Failures.closed("completion queue");
        }
        if (ring.size() == 0 && overrun != null) {
            failQueuePairs();
            throw overrun.toException();
        }
        ring.poll(into);
    }

    @Override
    public boolean arm(Runnable waker, boolean solicitedOnly) {
        group.sendHeldPosts();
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
            return ring.capacity();
        } finally {
            group.unlock();
        }
    }

    @Override
    public void resize(int capacity) {
        group.run(() -> ring.resize(capacity));
    }

    @Override
    public void close() {
        group.run(() -> {
            ring.clear();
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
