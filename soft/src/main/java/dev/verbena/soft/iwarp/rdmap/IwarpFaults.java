package dev.verbena.soft.iwarp.rdmap;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.iwarp.ddp.TerminateException;
import dev.verbena.soft.iwarp.ddp.TxBuffer;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.net.NetworkException;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.TerminateCode;
import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Builds iWARP's faults: for a bad frame, with its Terminate code, and for a stream that ends or stalls. */
public final class IwarpFaults {
    private final SoftQueuePair queuePair;

    public IwarpFaults(SoftQueuePair queuePair) {
        this.queuePair = queuePair;
    }

    /** The peer broke the protocol. */
    TerminateException protocolError(TerminateCode code, String fact) {
        return invalid(code, Cause.PROTOCOL_VIOLATION, TransportFaults.connectionFailed(queuePair), fact);
    }

    TerminateException badCrc(int frameBytes, int sent, int computed) {
        queuePair.counters().increment(Counter.CRC_ERRORS);
        String fact = "A frame of %d bytes came with CRC 0x%08x, but its bytes give 0x%08x. None of it was placed."
                .formatted(frameBytes, sent, computed);
        return new TerminateException(
                TerminateCode.BAD_CRC, Fault.of(Cause.BAD_CRC, TransportFaults.connectionFailed(queuePair), fact));
    }

    TerminateException noReceive(int msn) {
        String fact = "No receive was posted for message " + Integer.toUnsignedString(msn)
                + " of the connection, and iWARP cannot make a sender wait.";
        return invalid(
                TerminateCode.NO_BUFFER, Cause.NO_RECEIVE_POSTED, TransportFaults.refused(queuePair, "A Send"), fact);
    }

    TerminateException tooManyReads(int depth) {
        return new TerminateException(
                TerminateCode.NO_BUFFER, TransportFaults.tooManyReads(queuePair, "An RDMA read", depth));
    }

    TerminateException tooLong(long length, boolean whole, long room) {
        return new TerminateException(TerminateCode.TOO_LONG, TransportFaults.tooLong(queuePair, length, whole, room));
    }

    TerminateException refusedWrite(AccessViolation violation, long length, long address, int key) {
        return denied(violation, true, "An RDMA write", TransportFaults.covered(length, address, key));
    }

    TerminateException refusedRead(AccessViolation violation, ReadRequest read) {
        String range = Failures.range(read.size(), read.sourceOffset(), read.sourceStag());
        return denied(violation, false, "An RDMA read", "It covered " + range + ".")
                .about(read.toBytes());
    }

    TerminateException refusedInvalidation(AccessViolation violation, int key) {
        return denied(violation, false, "A Send", "It was to invalidate key " + Failures.key(key) + ".");
    }

    TerminateException lost(String request, RegionUnavailable lost) {
        return new TerminateException(
                TerminateCode.STREAM_CATASTROPHIC, TransportFaults.lost(queuePair, request, lost));
    }

    private TerminateException denied(AccessViolation violation, boolean tagged, String request, String fact) {
        return new TerminateException(
                codeOf(violation.kind(), tagged), TransportFaults.denied(queuePair, request, fact, violation));
    }

    private static TerminateException invalid(TerminateCode code, Cause cause, String summary, String fact) {
        return new TerminateException(code, TransportFaults.invalid(cause, summary, fact));
    }

    /** DDP judges the buffer of a tagged frame, and RDMAP one that a Read or an invalidation names. */
    private static TerminateCode codeOf(AccessViolation.Kind kind, boolean tagged) {
        return switch (kind) {
            case KEY -> tagged ? TerminateCode.TAGGED_INVALID_STAG : TerminateCode.INVALID_STAG;
            case DOMAIN -> tagged ? TerminateCode.TAGGED_FOREIGN_STAG : TerminateCode.FOREIGN_STAG;
            case RANGE -> tagged ? TerminateCode.TAGGED_BOUNDS : TerminateCode.BOUNDS;
            case WRAP -> tagged ? TerminateCode.TAGGED_OFFSET_WRAP : TerminateCode.OFFSET_WRAP;
            case RIGHT -> TerminateCode.ACCESS_RIGHTS;
            case NOT_A_WINDOW -> TerminateCode.CANNOT_INVALIDATE;
        };
    }

    /** The stream has ended, with an error or in order. */
    public static Fault streamEnded(SoftQueuePair queuePair, @Nullable IOException error, boolean midFrame) {
        String failed = TransportFaults.connectionFailed(queuePair);
        if (error instanceof NetworkException) {
            return Fault.of(NetworkException.toFailure(failed, error, Cause.PEER_UNREACHABLE));
        }
        String how = error == null
                ? "The peer closed the connection, or its process ended"
                : "The TCP connection broke (" + error.getMessage() + ")";
        if (midFrame) {
            return Fault.of(Cause.TRUNCATED_FRAME, failed, how + ", in the middle of a frame.");
        }
        if (error != null) {
            return Fault.of(Cause.PEER_UNREACHABLE, failed, how + ", with no word from the peer.");
        }
        return TransportFaults.disconnected(queuePair, how);
    }

    public static Fault stalled(SoftQueuePair queuePair, String what, long timeout) {
        String fact = "The peer " + what + " for " + Timeouts.describe(timeout) + ".";
        return blameOldest(queuePair, Cause.PEER_UNREACHABLE, fact);
    }

    public static Fault initiatorNeverSent(SoftQueuePair queuePair, long timeout) {
        String fact =
                "iWARP lets the end that accepted send only after the caller has, and the caller sent nothing for "
                        + Timeouts.describe(timeout) + ".";
        return blameOldest(queuePair, Cause.INCOMPATIBLE_PEER, fact)
                .advise("Check that the caller sends first, or see DeviceOptions.withSpeakFirstAfter.");
    }

    private static Fault blameOldest(SoftQueuePair queuePair, Cause cause, String fact) {
        SendQueue sends = queuePair.sends();
        return sends.completed() < sends.posted()
                ? sends.requestFault(sends.completed(), Status.RETRY_EXC_ERR, cause, fact)
                : Fault.of(cause, TransportFaults.connectionFailed(queuePair), fact);
    }

    /** A payload's memory became unavailable after part of its frame had been sent. */
    public static Fault lostPayload(SoftQueuePair queuePair, long owner, RegionUnavailable lost) {
        return owner == TxBuffer.RESPONSE
                ? new IwarpFaults(queuePair).lost("An RDMA read", lost).fault()
                : queuePair.sends().requestFault(owner, Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, lost.fact());
    }
}
