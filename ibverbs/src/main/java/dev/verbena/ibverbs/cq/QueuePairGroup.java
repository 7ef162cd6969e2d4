package dev.verbena.ibverbs.cq;

import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The queue pairs of one progress group, by number. It has "the group's lock", which guards the group's completion
 * queues and queue pairs. Every post and poll takes that lock, so nothing that can block may run under it.
 */
public final class QueuePairGroup {
    private static final class Entry {
        final AttachedQueuePair queuePair;
        final int number;

        @Nullable
        Entry next;

        Entry(AttachedQueuePair queuePair, @Nullable Entry next) {
            this.queuePair = queuePair;
            this.next = next;
            number = queuePair.number();
        }
    }

    private final ProgressLock lock = new ProgressLock();

    /** A hash table of its own, because each completion searches it and a number must not be boxed. */
    private @Nullable Entry[] buckets = new Entry[16];

    private int size;

    /** The group's lock. A virtual thread must not park while it holds it, or it may wait long for a carrier. */
    public ProgressLock lock() {
        return lock;
    }

    /** Takes the group's lock until the result is closed. */
    public ProgressLock.Hold hold() {
        return lock.hold();
    }

    public void add(AttachedQueuePair queuePair) {
        // The device has reused the number, so that queue pair is destroyed, though its thread has yet to say so.
        AttachedQueuePair earlier = find(queuePair.number());
        if (earlier != null) {
            earlier.onDestroyed();
        }
        if (++size > buckets.length) {
            List<AttachedQueuePair> all = queuePairs();
            buckets = new Entry[2 * buckets.length];
            all.forEach(this::insert);
        }
        insert(queuePair);
    }

    private void insert(AttachedQueuePair queuePair) {
        int bucket = bucketOf(queuePair.number());
        buckets[bucket] = new Entry(queuePair, buckets[bucket]);
    }

    public void remove(int number) {
        int bucket = bucketOf(number);
        Entry previous = null;
        for (Entry entry = buckets[bucket]; entry != null; previous = entry, entry = entry.next) {
            if (entry.number == number) {
                if (previous == null) {
                    buckets[bucket] = entry.next;
                } else {
                    previous.next = entry.next;
                }
                size--;
                return;
            }
        }
    }

    @Nullable
    AttachedQueuePair find(int number) {
        Entry entry = buckets[bucketOf(number)];
        while (entry != null && entry.number != number) {
            entry = entry.next;
        }
        return entry == null ? null : entry.queuePair;
    }

    public List<AttachedQueuePair> queuePairs() {
        List<AttachedQueuePair> all = new ArrayList<>(size);
        for (Entry first : buckets) {
            for (Entry entry = first; entry != null; entry = entry.next) {
                all.add(entry.queuePair);
            }
        }
        return all;
    }

    /** Fibonacci hashing, since some devices keep a counter in a number's high bits and others in its low ones. */
    private int bucketOf(int number) {
        return (number * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(buckets.length - 1);
    }
}
