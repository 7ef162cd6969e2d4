package dev.verbena.fuzzing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/** Memory that may change only in the ranges that are open. */
public final class WatchedMemory {
    private record Range(long from, long to) {}

    private final MemorySegment memory;
    private final MemorySegment expected;
    private final Map<Object, Range> open = new HashMap<>();

    public WatchedMemory(MemorySegment memory) {
        this.memory = memory;
        expected = MemorySegment.ofArray(memory.toArray(JAVA_BYTE));
    }

    public void open(Object reason, long offset, long length) {
        open.put(reason, new Range(offset, offset + length));
    }

    /** What the range holds now, it must keep. */
    public void shut(Object reason) {
        Range range = open.remove(reason);
        if (range != null) {
            MemorySegment.copy(memory, range.from(), expected, range.from(), range.to() - range.from());
        }
    }

    public void check() {
        long from = 0;
        for (Range range : open.values().stream()
                .sorted(Comparator.comparingLong(Range::from))
                .toList()) {
            checkUnchanged(from, Math.max(from, range.from()));
            from = Math.max(from, range.to());
        }
        checkUnchanged(from, memory.byteSize());
    }

    private void checkUnchanged(long from, long to) {
        long changed = MemorySegment.mismatch(memory, from, to, expected, from, to);
        if (changed >= 0) {
            throw new AssertionError("Byte " + (from + changed) + " changed, but only these may: " + open);
        }
    }
}
