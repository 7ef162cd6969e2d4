package dev.verbena.soft.ib;

/** A memory window of type 1 or 2. */
public final class IbMw {
    IbMw() {}
    public int rkey() { throw IbDevice.todo(); }
    public void dealloc() { throw IbDevice.todo(); }
}
