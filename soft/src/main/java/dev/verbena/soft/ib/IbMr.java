package dev.verbena.soft.ib;

/** A memory region in another process. */
public final class IbMr {
    IbMr() {}
    public IbPd pd() { throw IbDevice.todo(); }
    public int lkey() { throw IbDevice.todo(); }
    public int rkey() { throw IbDevice.todo(); }
    public long addr() { throw IbDevice.todo(); }
    public long iova() { throw IbDevice.todo(); }
    public long length() { throw IbDevice.todo(); }
    public int access() { throw IbDevice.todo(); }
    public IbAddressSpace memory() { throw IbDevice.todo(); }
    /** Fails with EBUSY while a window is bound to it. */
    public void dereg() throws IbException { throw IbDevice.todo(); }
}
