package dev.verbena.soft.ib;

import java.lang.foreign.MemorySegment;

/** The memory of the process that registered a region. Our side of each copy is native memory. */
public interface IbAddressSpace {
    /** Returns false if any of the range is not mapped, or the process has ended. */
    boolean read(long address, MemorySegment into, long at, int bytes);

    /** As {@link #read}. No other byte is seen to change after the last one. */
    boolean write(long address, MemorySegment from, long at, int bytes);
}
