package dev.verbena.verbs;

import java.util.Arrays;
import java.util.Optional;

/** The status of a work completion. The names and numbers are those of {@code ibv_wc_status}. */
public enum Status {
    SUCCESS(0),
    /** The message was longer than the receive, or than the port allows. */
    LOC_LEN_ERR(1),
    /** The device could not make sense of the request. */
    LOC_QP_OP_ERR(2),
    LOC_EEC_OP_ERR(3),
    /** The device could not access a local buffer. */
    LOC_PROT_ERR(4),
    /** The queue pair had failed or disconnected, so the request was abandoned. It may have had some effect. */
    WR_FLUSH_ERR(5),
    /** A grant could not be bound or invalidated. */
    MW_BIND_ERR(6),
    /** The peer's response made no sense. */
    BAD_RESP_ERR(7),
    /** An incoming request tried to access memory without the right to. */
    LOC_ACCESS_ERR(8),
    /** The peer rejected the request as invalid. */
    REM_INV_REQ_ERR(9),
    /** The peer found the rkey, the range or the access rights wrong. */
    REM_ACCESS_ERR(10),
    /** The peer failed on its own side. */
    REM_OP_ERR(11),
    /** The peer did not answer. */
    RETRY_EXC_ERR(12),
    /** The peer had no receive posted. */
    RNR_RETRY_EXC_ERR(13),
    LOC_RDD_VIOL_ERR(14),
    REM_INV_RD_REQ_ERR(15),
    REM_ABORT_ERR(16),
    INV_EECN_ERR(17),
    INV_EEC_STATE_ERR(18),
    FATAL_ERR(19),
    RESP_TIMEOUT_ERR(20),
    GENERAL_ERR(21),
    TM_ERR(22),
    TM_RNDV_INCOMPLETE(23);

    private final int code;

    Status(int code) {
        this.code = code;
    }

    /** The number that C programs print. */
    public int code() {
        return code;
    }

    /** The status that C programs print as this number, if there is one. */
    public static Optional<Status> of(long code) {
        return Arrays.stream(values()).filter(status -> status.code == code).findFirst();
    }

    /**
     * The usual cause, when nothing but the status is known.
     *
     * @throws IllegalStateException for {@link #SUCCESS}
     */
    public Cause cause() {
        return switch (this) {
            case SUCCESS -> throw new IllegalStateException("SUCCESS is no failure, and has no cause");
            case LOC_LEN_ERR -> Cause.MESSAGE_TOO_LONG;
            case LOC_PROT_ERR -> Cause.BAD_LOCAL_BUFFER;
            case LOC_ACCESS_ERR, REM_ACCESS_ERR -> Cause.BAD_REMOTE_BUFFER;
            case LOC_QP_OP_ERR, MW_BIND_ERR, REM_INV_REQ_ERR, REM_INV_RD_REQ_ERR -> Cause.MALFORMED_WORK_REQUEST;
            case REM_OP_ERR, REM_ABORT_ERR -> Cause.PEER_FAILED;
            case RETRY_EXC_ERR, RESP_TIMEOUT_ERR -> Cause.PEER_UNREACHABLE;
            case RNR_RETRY_EXC_ERR -> Cause.NO_RECEIVE_POSTED;
            case BAD_RESP_ERR -> Cause.PROTOCOL_VIOLATION;
            case WR_FLUSH_ERR -> Cause.FLUSHED_ONLY;
            default -> Cause.DEVICE_FAULT;
        };
    }
}
