package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;

/**
 * Why a queue pair goes to the error state.
 *
 * @param event the asynchronous event that reports it
 * @param sendWrId the {@code wr_id} of the send request that failed, or {@link #NONE}
 * @param receiveSlot the slot of the receive that failed, or {@link #NONE}
 */
public record QueuePairFault(Failure failure, AsyncEvent.Kind event, long sendWrId, long receiveSlot) {
    public static final long NONE = -1;

    public static QueuePairFault of(Failure failure, AsyncEvent.Kind event) {
        return new QueuePairFault(failure, event, NONE, NONE);
    }

    /** For an asynchronous error of a queue pair, given as an {@code ibv_event_type}. */
    public static QueuePairFault ofAsyncEvent(int type, String peer) {
        String refused = "A request from " + peer + " was refused";
        return switch (type) {
            case Verbs.IBV_EVENT_QP_ACCESS_ERR ->
                of(
                        Failure.of(
                                        Cause.BAD_REMOTE_BUFFER,
                                        refused,
                                        "The device found its key, range or right to be wrong.")
                                .withAdvice("Check the peer's log, which should name the request."),
                        AsyncEvent.Kind.QP_ACCESS_ERR);
            case Verbs.IBV_EVENT_QP_REQ_ERR ->
                of(
                        Failure.of(Cause.MALFORMED_WORK_REQUEST, refused, "The device raised QP_REQ_ERR."),
                        AsyncEvent.Kind.QP_REQ_ERR);
            default -> withUnknownCause(peer, "The device raised QP_FATAL, which names no cause.");
        };
    }

    /** For a flushed completion that no error completion or event has explained. */
    public static QueuePairFault ofUnexplainedFlush(String peer) {
        return withUnknownCause(peer, "The device flushed its requests, and gave no reason.");
    }

    static QueuePairFault ofFailedPost(String function, int errno, String peer) {
        String summary = "Posting on the connection to " + peer + " failed";
        return of(
                new ErrnoException(function, errno).failure(summary, Cause.MALFORMED_WORK_REQUEST),
                AsyncEvent.Kind.QP_FATAL);
    }

    private static QueuePairFault withUnknownCause(String peer, String fact) {
        return of(
                Failure.of(Cause.FLUSHED_ONLY, "The connection to " + peer + " failed", fact)
                        .withAdvice("Check the peer's log, and the kernel log of both hosts."),
                AsyncEvent.Kind.QP_FATAL);
    }

    static Cause causeOf(Status status, Opcode opcode) {
        return status == Status.REM_INV_REQ_ERR && opcode == Opcode.SEND ? Cause.MESSAGE_TOO_LONG : status.cause();
    }

    /** The status with which the failed request completes. */
    public Status status() {
        return failure.status().orElse(Status.WR_FLUSH_ERR);
    }
}
