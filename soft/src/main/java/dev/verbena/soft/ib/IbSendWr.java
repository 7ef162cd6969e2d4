package dev.verbena.soft.ib;

import org.jspecify.annotations.Nullable;

/** {@code struct ib_send_wr}, with the members of its RDMA, atomic, UD and bind forms. The device checks them all. */
public final class IbSendWr extends IbWr {
    public static final int RDMA_WRITE = 0;
    public static final int RDMA_WRITE_WITH_IMM = 1;
    public static final int SEND = 2;
    public static final int SEND_WITH_IMM = 3;
    public static final int RDMA_READ = 4;
    public static final int ATOMIC_CMP_AND_SWP = 5;
    public static final int ATOMIC_FETCH_AND_ADD = 6;
    public static final int LOCAL_INV = 7;
    public static final int BIND_MW = 8;
    public static final int SEND_WITH_INV = 9;
    public static final int ATOMIC_WRITE = 15;

    public static final int FENCE = 1;
    public static final int SIGNALED = 1 << 1;
    public static final int SOLICITED = 1 << 2;
    public static final int INLINE = 1 << 3;

    public int opcode;
    public int sendFlags;
    /** The immediate data, as the number that its four bytes are in big-endian order. */
    public int immData;

    public int invalidateRkey;
    /** With {@link #INLINE}, the payload. For {@link #ATOMIC_WRITE}, the first 8 bytes are, whatever the flags. */
    public final byte[] inlineData;

    public int inlineLength;
    public long remoteAddr;
    /** The peer's key. For {@link #BIND_MW}, the window's new key, of which only the low byte counts. */
    public int rkey;

    public long compareAdd;
    public long swap;

    /** For UD. It is null if the program named no address handle of its own. */
    public @Nullable IbAh ah;

    public int remoteQpn;
    public int remoteQkey;

    /** For {@link #BIND_MW}, the window's present key. */
    public int mwRkey;

    public int mrLkey;
    public long mwAddr;
    public long mwLength;
    public int mwAccess;

    public IbSendWr(int maxSge, int maxInline) {
        super(maxSge);
        inlineData = new byte[Math.max(Long.BYTES, maxInline)];
    }

    @Override
    void clear() {
        super.clear();
        sendFlags = 0;
        inlineLength = 0;
        ah = null;
    }
}
