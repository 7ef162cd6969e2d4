package dev.verbena.ibverbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.CompletionList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Completions that are in the API's terms and wait to be polled. It grows only to what is outstanding. */
final class Backlog {
    /** A queue whose slots stay taken until their completions have been polled. */
    interface Slots {
        void free(int count);
    }

    private static final class Entry {
        final Completion completion = new Completion();

        @Nullable
        Slots queue;

        int slots;
    }

    private Entry[] ring = {};
    private int head;
    private int size;

    int size() {
        return size;
    }

    /** The next completion, for the caller to set. */
    Completion add(QueuePair owner, Slots queue, int slots) {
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

    void drain(CompletionList into) {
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
        requireNonNull(entry.queue).free(entry.slots);
        head = (head + 1) % ring.length;
        size--;
        return entry.completion;
    }
}
