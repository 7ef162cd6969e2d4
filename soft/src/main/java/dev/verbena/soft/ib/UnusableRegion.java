package dev.verbena.soft.ib;

import dev.verbena.soft.memory.Region;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import java.lang.foreign.MemorySegment;

/** Stands for a receive's entry that failed its checks. As on an adapter, that shows only when a message reaches it. */
final class UnusableRegion extends Region {
    private final String fact;

    UnusableRegion(String fact) {
        this.fact = fact;
    }

    @Override
    protected boolean isOpen() {
        return false;
    }

    @Override
    protected void gather(SgeCursor cursor, MemorySegment into, long at, int bytes) throws RegionUnavailable {
        throw RegionUnavailable.withFact(this, fact);
    }

    @Override
    protected void scatter(long offset, MemorySegment from, long at, int bytes, boolean more) throws RegionUnavailable {
        throw RegionUnavailable.withFact(this, fact);
    }

    @Override
    public long remoteAddress() {
        return 0;
    }

    @Override
    public int remoteKey() {
        return 0;
    }

    @Override
    public void close() {}
}
