package dev.verbena.verbs;

/** The kind of request that a completion is for. C name: {@code ibv_wc_opcode}. */
public enum Opcode {
    SEND,
    WRITE,
    READ,
    RECEIVE,
    GRANT,
    REVOKE,
    FETCH_ADD,
    COMPARE_SWAP,
    /** A receive that was consumed by a Write with immediate data. Its buffers are untouched. */
    RECEIVE_WRITE
}
