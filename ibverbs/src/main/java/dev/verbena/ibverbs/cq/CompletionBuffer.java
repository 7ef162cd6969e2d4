package dev.verbena.ibverbs.cq;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.CompletionList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Completions that have been taken from the device, or made by a flush, and wait for the application to poll them. The
 * ring grows only to the number of outstanding requests.
 */
public final class CompletionBuffer {
    /** A send or receive queue, whose slots stay in use until their completions have been polled. */
    public interface WorkQueue {
        void freeSlots(int count);
    }

    private static final class Entry {
        final Completion completion = new Completion();

        @Nullable
        WorkQueue queue;

        int slots;
    }

    private Entry[] ring = {};
    private int head;
    private int size;

    int size() {
        return size;
    }

    /** Appends a completion for the caller to fill in. Polling it frees that many slots of the work queue. */
    Completion add(QueuePair owner, WorkQueue queue, int slots) {
        if (size == ring.length) {
            Entry[] larger = new Entry[Math.max(4, 2 * size)];
            Arrays.setAll(larger, at -> at < size ? ring[(head + at) % size] : new Entry());
            ring = larger;
            head = 0;
        }
        Entry entry = ring[(head + size++) % ring.length];
        entry.queue = queue;
        entry.slots = slots;
        entry.completion.queuePair = owner;
        return entry.completion;
    }

    void moveTo(CompletionList into) {
        while (size > 0 && into.room() > 0) {
            into.add().copyFrom(take());
        }
    }

    void clear() {
        while (size > 0) {
            take();
        }
    }

    private Completion take() {
        Entry entry = ring[head];
        requireNonNull(entry.queue).freeSlots(entry.slots);
        head = (head + 1) % ring.length;
        size--;
        return entry.completion;
    }
}
