package dev.verbena.verbs;

/** What may be done to a region, beyond reading it locally. C name: {@code ibv_access_flags}. */
public enum Access {
    /** It may hold receive buffers. */
    LOCAL_WRITE,
    /**
     * It may be the local buffer of an RDMA Read. Implies {@link #LOCAL_WRITE}. An iWARP adapter also lets a peer that
     * knows the key write to it.
     */
    READ_SINK,
    /** Peers may write to it. Implies {@link #READ_SINK}. */
    REMOTE_WRITE,
    /** Peers may read it. */
    REMOTE_READ,
    /** Peers may use atomic operations on it. Implies {@link #LOCAL_WRITE}. */
    REMOTE_ATOMIC,
    /** A {@link Grant}, which is a memory window, may be bound to it. C name: {@code IBV_ACCESS_MW_BIND}. */
    GRANT
}
