package dev.verbena.soft.ib;

/** {@code struct ib_recv_wr}. */
public final class IbRecvWr extends IbWr {
    public IbRecvWr(int maxSge) {
        super(maxSge);
    }
}
