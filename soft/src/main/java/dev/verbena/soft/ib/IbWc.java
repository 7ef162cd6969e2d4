package dev.verbena.soft.ib;

import dev.verbena.verbs.Status;

/** {@code struct ib_wc}. The device reuses it, so a callback does not keep it. */
public final class IbWc {
    public static final int SEND = 0;
    public static final int RDMA_WRITE = 1;
    public static final int RDMA_READ = 2;
    public static final int COMP_SWAP = 3;
    public static final int FETCH_ADD = 4;
    public static final int BIND_MW = 5;
    public static final int LOCAL_INV = 6;
    public static final int ATOMIC_WRITE = 9;
    public static final int RECV = 128;
    public static final int RECV_RDMA_WITH_IMM = 129;

    public static final int GRH = 1;
    public static final int WITH_IMM = 1 << 1;
    /** This has libibverbs' value, since the program reads it as it is. */
    public static final int WITH_INV = 1 << 3;

    public long wrId;
    public Status status = Status.SUCCESS;
    public int opcode;
    public int byteLen;
    /** The immediate data, as the number that its four bytes are in big-endian order. */
    public int immData;

    public int invalidateRkey;
    public int qpNum;
    public int srcQp;
    public int wcFlags;
    /** Whether it ends a wait for solicited completions: the sender asked for that, or it is an error. */
    public boolean solicited;
}
