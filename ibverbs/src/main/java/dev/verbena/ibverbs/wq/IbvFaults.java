package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;

/** Builds the faults for the errors that a device or its driver reports. */
public final class IbvFaults {
    private IbvFaults() {}

    /** For an asynchronous error of a queue pair, given as an {@code ibv_event_type}. */
    public static Fault ofAsyncEvent(int type, String peer) {
        String refused = "A request from " + peer + " was refused";
        return switch (type) {
            case Verbs.IBV_EVENT_QP_ACCESS_ERR ->
                Fault.of(Cause.BAD_REMOTE_BUFFER, refused, "The device found its key, range or right to be wrong.")
                        .advise("Check the peer's log, which should name the request.")
                        .raise(AsyncEvent.Kind.QP_ACCESS_ERR);
            case Verbs.IBV_EVENT_QP_REQ_ERR ->
                Fault.of(Cause.MALFORMED_WORK_REQUEST, refused, "The device raised QP_REQ_ERR.")
                        .raise(AsyncEvent.Kind.QP_REQ_ERR);
            default -> withUnknownCause(peer, "The device raised QP_FATAL, which names no cause.");
        };
    }

    /** For a flushed completion that no error completion or event has explained. */
    public static Fault ofUnexplainedFlush(String peer) {
        return withUnknownCause(peer, "The device flushed its requests, and gave no reason.");
    }

    static Fault ofFailedPost(String function, int errno, String peer) {
        String summary = "Posting on the connection to " + peer + " failed";
        return Fault.of(new ErrnoException(function, errno).failure(summary, Cause.MALFORMED_WORK_REQUEST));
    }

    private static Fault withUnknownCause(String peer, String fact) {
        return Fault.of(Cause.FLUSHED_ONLY, "The connection to " + peer + " failed", fact)
                .advise("Check the peer's log, and the kernel log of both hosts.");
    }

    static Cause causeOf(Status status, Opcode opcode) {
        return status == Status.REM_INV_REQ_ERR && opcode == Opcode.SEND ? Cause.MESSAGE_TOO_LONG : status.cause();
    }
}
