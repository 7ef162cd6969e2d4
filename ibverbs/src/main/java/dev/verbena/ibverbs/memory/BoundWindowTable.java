package dev.verbena.ibverbs.memory;

import org.jspecify.annotations.Nullable;

/**
 * A hash table of a queue pair's bound memory windows, by remote key. A remote invalidation finds its window here with
 * no search and no allocation. A window counts as bound from when its bind is posted, until its local invalidation is
 * posted or its remote invalidation is polled.
 */
final class BoundWindowTable {
    private static final int BUCKETS = 256;

    /** One window's place in the table. The window keeps it for life. */
    static final class Entry {
        private boolean bound;
        private int rkey;
        private @Nullable Entry next;

        boolean isBound() {
            return bound;
        }
    }

    /** Empty until the first bind, since most queue pairs have no windows. */
    private @Nullable Entry[] buckets = {};

    void add(Entry entry, int rkey) {
        if (buckets.length == 0) {
            buckets = new Entry[BUCKETS];
        }
        int bucket = bucketOf(rkey);
        entry.rkey = rkey;
        entry.next = buckets[bucket];
        entry.bound = true;
        buckets[bucket] = entry;
    }

    /** Does nothing unless a window is bound under the key. */
    void remove(int rkey) {
        Entry previous = null;
        Entry entry = buckets.length > 0 ? buckets[bucketOf(rkey)] : null;
        while (entry != null && entry.rkey != rkey) {
            previous = entry;
            entry = entry.next;
        }
        if (entry == null) {
            return;
        }
        entry.bound = false;
        if (previous == null) {
            buckets[bucketOf(rkey)] = entry.next;
        } else {
            previous.next = entry.next;
        }
    }

    private static int bucketOf(int rkey) {
        return (rkey >>> 8) % BUCKETS;
    }
}
