package dev.verbena.soft.ib;

import dev.verbena.verbs.Failure;

/** A queue pair. */
public final class IbQp {
    IbQp() {}
    public int qpNum() { throw IbDevice.todo(); }
    public IbPd pd() { throw IbDevice.todo(); }
    public IbQpInitAttr initAttr() { throw IbDevice.todo(); }
    public IbQpState state() { throw IbDevice.todo(); }
    /** Changes nothing if it fails. */
    public void modify(IbQpAttr attr, int mask) throws IbException { throw IbDevice.todo(); }
    /** A copy of all the attributes. */
    public IbQpAttr query() { throw IbDevice.todo(); }
    /** Takes what is in the send ring, or flushes it in ERR. Before RTS it returns false, for which Linux gives EINVAL. */
    public boolean ringDoorbell() { throw IbDevice.todo(); }
    /** Moves it to ERR for a reason that the monitor is told. */
    public void fail(Failure failure) { throw IbDevice.todo(); }
    /** Drops its requests with no completion, and invalidates the type 2 windows that it has bound. */
    public void destroy() { throw IbDevice.todo(); }
}
