package dev.verbena.soft.ib;

/** A shared receive queue. */
public final class IbSrq {
    IbSrq() {}
    public int limit() { throw IbDevice.todo(); }
    /** Asks for one SRQ_LIMIT_REACHED when a message leaves fewer receives than this. */
    public void setLimit(int limit) { throw IbDevice.todo(); }
    /** Fails with EBUSY while a queue pair uses it. */
    public void destroy() throws IbException { throw IbDevice.todo(); }
}
