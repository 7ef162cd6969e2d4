package dev.verbena.ibverbs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The lock of some completion queues and their queue pairs, and of every native object that those use. */
final class Group {
    /** The queue pairs that still have a native one, by number. Searched for each completion, so nothing is boxed. */
    private int[] numbers = {};

    private final List<AdapterQueuePair> queuePairs = new ArrayList<>();

    void add(AdapterQueuePair queuePair) {
        queuePairs.add(-Arrays.binarySearch(numbers, queuePair.number()) - 1, queuePair);
        reindex();
    }

    void remove(AdapterQueuePair queuePair) {
        queuePairs.remove(queuePair);
        reindex();
    }

    @Nullable
    AdapterQueuePair find(int number) {
        int index = Arrays.binarySearch(numbers, number);
        return index < 0 ? null : queuePairs.get(index);
    }

    List<AdapterQueuePair> queuePairs() {
        return List.copyOf(queuePairs);
    }

    private void reindex() {
        numbers = queuePairs.stream().mapToInt(AdapterQueuePair::number).toArray();
    }
}
