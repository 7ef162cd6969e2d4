package dev.verbena.soft.engine;

import dev.verbena.soft.memory.DeviceLimits;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.BitSet;

/**
 * Hands out 24-bit queue pair numbers in turn, so that a closed one's is not soon seen again. Those that are open
 * differ in their {@linkplain #slotOf slots}.
 */
public final class QueuePairNumbers {
    public static final int MAX_OPEN = 1 << 16;

    // InfiniBand keeps 0 and 1 for management, and 0xFFFFFF for multicast.
    private static final int FIRST = 2;
    private static final int LAST = 0xFFFFFE;

    private final ProgressLock lock = new ProgressLock();
    private final BitSet taken = new BitSet();
    private int open;
    private int last;

    /** Counts on from the low 24 bits of a number. */
    public QueuePairNumbers(int start) {
        last = Math.clamp(start & 0xFF_FFFF, FIRST - 1, LAST);
    }

    public static int slotOf(int number) {
        return number & (MAX_OPEN - 1);
    }

    public int take() throws RdmaException {
        try (var _ = lock.hold()) {
            if (open == MAX_OPEN) {
                throw DeviceLimits.reached("Making a queue pair", MAX_OPEN + " queue pairs");
            }
            do {
                last = last == LAST ? FIRST : last + 1;
            } while (taken.get(slotOf(last)));
            taken.set(slotOf(last));
            open++;
            return last;
        }
    }

    public void release(int number) {
        try (var _ = lock.hold()) {
            taken.clear(slotOf(number));
            open--;
        }
    }
}
