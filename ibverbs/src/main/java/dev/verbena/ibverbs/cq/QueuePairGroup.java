package dev.verbena.ibverbs.cq;

import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The queue pairs of one progress group, by number. It has "the group's lock", which guards the group's
 * completion queues and queue pairs, and every native object that they use.
 */
public final class QueuePairGroup {
    /**
     * The sorted numbers of the queue pairs that have not failed. Each completion searches them, so nothing is boxed.
     */
    private int[] numbers = {};

    private final List<AttachedQueuePair> queuePairs = new ArrayList<>();

    private final ProgressLock lock = new ProgressLock();

    /** The group's lock. A virtual thread must not park while it holds it, or it may wait long for a carrier. */
    public ProgressLock lock() {
        return lock;
    }

    /** Takes the group's lock until the result is closed. */
    public ProgressLock.Hold hold() {
        return lock.hold();
    }

    public void add(AttachedQueuePair queuePair) {
        queuePairs.add(-Arrays.binarySearch(numbers, queuePair.number()) - 1, queuePair);
        reindex();
    }

    public void remove(int number) {
        queuePairs.removeIf(queuePair -> queuePair.number() == number);
        reindex();
    }

    @Nullable
    AttachedQueuePair find(int number) {
        int index = Arrays.binarySearch(numbers, number);
        return index < 0 ? null : queuePairs.get(index);
    }

    public List<AttachedQueuePair> queuePairs() {
        return List.copyOf(queuePairs);
    }

    private void reindex() {
        numbers = queuePairs.stream().mapToInt(AttachedQueuePair::number).toArray();
    }
}
