package dev.verbena.uverbs.ucma;

/** What {@code rdma_set_option} sets. */
final class IdOptions {
    /** About half a second, which Linux derives from its packet lifetime for RoCE. */
    private static final int DEFAULT_ACK_TIMEOUT = 17;

    static final int NOT_SET = -1;

    int typeOfService;
    boolean reuseAddress;
    boolean oneFamilyOnly;
    int ackTimeout = NOT_SET;

    int ackTimeoutOr(int other) {
        return ackTimeout == NOT_SET ? other : ackTimeout;
    }

    int ackTimeoutToPropose() {
        return ackTimeoutOr(DEFAULT_ACK_TIMEOUT);
    }
}
