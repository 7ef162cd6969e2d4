package dev.verbena.soft.ib;

import java.util.function.Consumer;

/** A shared receive queue. Its receives name regions of its own protection domain. */
public final class IbSrq {
    private final IbPd pd;
    private final IbRecvRing ring;
    private final int maxSge;
    private final Consumer<IbEvent> eventHandler;
    private int limit;
    private int users;
    private boolean destroyed;

    IbSrq(IbPd pd, IbRecvRing ring, int maxSge, Consumer<IbEvent> eventHandler) {
        this.pd = pd;
        this.ring = ring;
        this.maxSge = maxSge;
        this.eventHandler = eventHandler;
    }

    public int limit() {
        return limit;
    }

    /** Asks for one SRQ_LIMIT_REACHED when a message leaves fewer receives than this. */
    public void setLimit(int limit) {
        this.limit = limit;
    }

    /** Fails with EBUSY while a queue pair uses it. */
    public void destroy() throws IbException {
        IbException.checkUnused("shared receive queue", users, "a queue pair");
        if (!destroyed) {
            destroyed = true;
            pd.release();
        }
    }

    boolean take(IbRecvWr into) {
        boolean taken = ring.take(into);
        if (taken && limit > 0 && ring.size() < limit) {
            limit = 0;
            eventHandler.accept(IbEvent.SRQ_LIMIT_REACHED);
        }
        return taken;
    }

    IbRecvRing ring() {
        return ring;
    }

    IbPd pd() {
        return pd;
    }

    int maxSge() {
        return maxSge;
    }

    void addUsers(int count) {
        users += count;
    }
}
