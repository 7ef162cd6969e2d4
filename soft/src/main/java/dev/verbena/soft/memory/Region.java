package dev.verbena.soft.memory;

import dev.verbena.verbs.spi.RegionHandle;
import java.lang.foreign.MemorySegment;

/** Registered memory that a {@link SgeCursor} copies to and from. It may be in this process or in another. */
public abstract class Region implements RegionHandle {
    private volatile boolean lossReported;

    protected Region() {}

    protected abstract boolean isOpen();

    /** Copies from the cursor's place. The region may read ahead, as far as the cursor's entry goes. */
    protected abstract void gather(SgeCursor cursor, MemorySegment into, long at, int bytes) throws RegionUnavailable;

    /** If {@code more} of the same message follows, the region may put the copy off until that comes. */
    protected abstract void scatter(long offset, MemorySegment from, long at, int bytes, boolean more)
            throws RegionUnavailable;

    /** Returns whether it was not marked before, so that the loss of its memory is to be logged. */
    protected boolean markLossReported() {
        boolean first = !lossReported;
        lossReported = true;
        return first;
    }
}
