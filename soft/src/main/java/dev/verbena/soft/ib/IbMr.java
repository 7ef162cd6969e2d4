package dev.verbena.soft.ib;

import dev.verbena.soft.memory.Region;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.verbs.support.Failures;
import java.lang.foreign.MemorySegment;

/** A memory region in another process. Nothing is pinned, so it reaches whatever is mapped at its addresses now. */
public final class IbMr extends Region implements KeyTable.Entry {
    private final IbPd pd;
    private final IbAddressSpace memory;
    private final long addr;
    private final long length;
    private final long iova;
    private final int access;
    private final int key;
    private final BulkCopier copier;

    private int boundWindows;
    private boolean registered = true;
    private boolean lostWrite;

    IbMr(IbPd pd, IbAddressSpace memory, long addr, long length, long iova, int access, int key) {
        this.pd = pd;
        this.memory = memory;
        this.addr = addr;
        this.length = length;
        this.iova = iova;
        this.access = access;
        this.key = key;
        copier = pd.device().copier();
    }

    public IbPd pd() {
        return pd;
    }

    public int lkey() {
        return key;
    }

    @Override
    public int rkey() {
        return key;
    }

    /** Where it starts in its process. */
    public long addr() {
        return addr;
    }

    /** The address at which requests reach its start. */
    public long iova() {
        return iova;
    }

    public long length() {
        return length;
    }

    public int access() {
        return access;
    }

    public IbAddressSpace memory() {
        return memory;
    }

    /** Fails with EBUSY while a window is bound to it. */
    public void dereg() throws IbException {
        IbException.checkUnused("region", boundWindows, "a memory window");
        close();
    }

    @Override
    public void close() {
        if (registered) {
            copier.flush();
            pd.device().monitor().beforeDeregMr(this);
            registered = false;
            pd.device().keys().remove(this, "The region of " + this + " was deregistered.");
            pd.release();
        }
    }

    boolean contains(long address, long bytes) {
        long offset = address - iova;
        return offset >= 0 && bytes >= 0 && offset <= length && bytes <= length - offset;
    }

    void addWindows(int count) {
        boundWindows += count;
    }

    /** Bytes that were held back could not be placed. Whose they were is not known, so every later write fails. */
    void onLostWrite() {
        lostWrite = true;
    }

    boolean hasLostWrite() {
        return lostWrite;
    }

    /** The device's monitor hears of every fault, so nothing is logged. */
    @Override
    protected boolean markLossReported() {
        return false;
    }

    @Override
    protected boolean isOpen() {
        return registered;
    }

    @Override
    protected void gather(SgeCursor cursor, MemorySegment into, long at, int bytes) throws RegionUnavailable {
        if (!registered || !copier.read(this, cursor, into, at, bytes)) {
            throw unavailable();
        }
    }

    @Override
    protected void scatter(long offset, MemorySegment from, long at, int bytes, boolean more) throws RegionUnavailable {
        pd.device().monitor().beforeWrite(this, offset, bytes);
        if (!registered || !copier.write(this, offset, from, at, bytes, more)) {
            throw unavailable();
        }
    }

    private RegionUnavailable unavailable() {
        return new RegionUnavailable(
                this,
                registered
                        ? "is still registered, but its memory was unmapped or its process has ended"
                        : "was deregistered");
    }

    @Override
    public long remoteAddress() {
        return iova;
    }

    @Override
    public int remoteKey() {
        return key;
    }

    @Override
    public String toString() {
        return Failures.range(length, iova, key) + " (" + IbAccess.describe(access) + ")";
    }
}
