package dev.verbena.soft.ib;

import org.jspecify.annotations.Nullable;

/** What send and receive work requests have in common. The device reuses them, so a callback keeps none. */
public abstract sealed class IbWr permits IbSendWr, IbRecvWr {
    public long wrId;

    /** Set if the ring's entry makes no sense, to a sentence that says why. It completes with LOC_QP_OP_ERR. */
    public @Nullable String malformed;

    /** The address of each entry, and then its length and local key. */
    private final long[] sges;

    private int numSge;

    IbWr(int maxSge) {
        sges = new long[2 * maxSge];
    }

    void clear() {
        malformed = null;
        numSge = 0;
    }

    public final int maxSge() {
        return sges.length / 2;
    }

    /** Appends an entry, of which there may be {@link #maxSge}. The length is unsigned. */
    public final void addSge(long addr, int length, int lkey) {
        sges[2 * numSge] = addr;
        sges[2 * numSge + 1] = (long) length << 32 | Integer.toUnsignedLong(lkey);
        numSge++;
    }

    public final int numSge() {
        return numSge;
    }

    public final long addr(int sge) {
        return sges[2 * sge];
    }

    public final long length(int sge) {
        return sges[2 * sge + 1] >>> 32;
    }

    public final int lkey(int sge) {
        return (int) sges[2 * sge + 1];
    }
}
