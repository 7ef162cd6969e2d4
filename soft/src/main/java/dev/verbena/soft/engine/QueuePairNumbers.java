package dev.verbena.soft.engine;

import dev.verbena.verbs.RdmaException;
import java.util.HashSet;
import java.util.Set;

/** Hands out 24-bit queue pair numbers in turn, so that a closed one's is not soon seen again. */
final class QueuePairNumbers {
    static final int MAX_OPEN = 1 << 16;

    // InfiniBand keeps 0 and 1 for management, and 0xFFFFFF for multicast.
    private static final int FIRST = 2;
    private static final int LAST = 0xFFFFFE;

    private final Set<Integer> open = new HashSet<>();
    private int last = LAST;

    int take() throws RdmaException {
        if (open.size() == MAX_OPEN) {
            throw SoftDevice.limitReached("Making a queue pair", MAX_OPEN + " queue pairs");
        }
        do {
            last = last == LAST ? FIRST : last + 1;
        } while (!open.add(last));
        return last;
    }

    void release(int number) {
        open.remove(number);
    }
}
