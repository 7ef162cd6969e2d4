package dev.verbena.verbs;

/** What may be done to a region, beyond reading it locally. C name: {@code ibv_access_flags}. */
public enum Access {
    /** Receives may land in it. */
    LOCAL_WRITE,
    /**
     * The data of a Read may land in it. Implies {@link #LOCAL_WRITE}. An iWARP adapter also lets a peer that knows
     * the key write to it.
     */
    READ_SINK,
    /** Peers may write to it. Implies {@link #READ_SINK}. */
    REMOTE_WRITE,
    /** Peers may read it. */
    REMOTE_READ,
    /** Peers may add to it, and compare and swap. Implies {@link #LOCAL_WRITE}. */
    REMOTE_ATOMIC,
    /** Parts of it may be opened to one peer by a {@link Grant}. C name: {@code IBV_ACCESS_MW_BIND}. */
    GRANT
}
