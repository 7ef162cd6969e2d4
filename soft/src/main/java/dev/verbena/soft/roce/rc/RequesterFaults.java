package dev.verbena.soft.roce.rc;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.roce.wire.AethSyndrome;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.Timeouts;

/** Builds the fault for a NAK, a bad response or a timeout. */
final class RequesterFaults {
    private RequesterFaults() {}

    static Fault retryExceeded(RcConnection connection, long waited) {
        SendQueue sends = connection.sends();
        String fact = "It was sent again and again for " + Timeouts.describe(waited) + ", and never acknowledged.";
        return sends.requestFault(
                        sends.completed(),
                        Status.RETRY_EXC_ERR,
                        Cause.PEER_UNREACHABLE,
                        connection.explainSilence(fact))
                .advise(connection
                        .adviceOnSilence()
                        .orElse(
                                "Check that the peer is running, and that the path passes UDP port 4791 with payloads of "
                                        + connection.mtu() + " bytes."));
    }

    static Fault tooLarge(RcConnection connection, Status status, MtuMismatch mismatch) {
        SendQueue sends = connection.sends();
        return connection.adopt(
                mismatch, sends.requestFault(sends.completed(), status, Cause.MTU_MISMATCH, mismatch.fact()));
    }

    static Fault rnrRetryExceeded(SendQueue sends, int retries) {
        String fact = "The peer had no receive posted, "
                + (retries == 0 ? "and no retry is allowed." : "at any of " + (retries + 1) + " tries.");
        return sends.requestFault(sends.completed(), Status.RNR_RETRY_EXC_ERR, Cause.NO_RECEIVE_POSTED, fact);
    }

    static Fault badResponse(SendQueue sends, RocePacket packet) {
        String fact = "The peer answered with opcode 0x%02x and %s, which is not what was asked for."
                .formatted(packet.opcode(), Failures.bytes(packet.payloadBytes()));
        return sends.requestFault(sends.completed(), Status.BAD_RESP_ERR, Cause.PROTOCOL_VIOLATION, fact);
    }

    static Fault ofNak(SendQueue sends, long number, int syndrome) {
        WorkRequest request = sends.get(number);
        boolean send = request.opcode == Opcode.SEND;
        String what = send
                ? "It had " + Failures.bytes(request.length)
                        + (request.invalidates ? ", and was to invalidate key " + Failures.key(request.remoteKey) : "")
                        + "."
                : TransportFaults.covered(request.length, request.remoteAddress, request.remoteKey);
        return switch (syndrome) {
            case AethSyndrome.INVALID_REQUEST ->
                sends.requestFault(
                        number,
                        Status.REM_INV_REQ_ERR,
                        send ? Cause.MESSAGE_TOO_LONG : Cause.MALFORMED_WORK_REQUEST,
                        what,
                        answered("\"invalid request\"", syndrome));
            case AethSyndrome.ACCESS_ERROR ->
                sends.requestFault(
                        number,
                        Status.REM_ACCESS_ERR,
                        Cause.BAD_REMOTE_BUFFER,
                        what,
                        answered("\"remote access error\"", syndrome));
            case AethSyndrome.OPERATION_ERROR ->
                sends.requestFault(
                        number,
                        Status.REM_OP_ERR,
                        Cause.PEER_FAILED,
                        what,
                        answered("\"remote operational error\"", syndrome));
            default ->
                sends.requestFault(
                        number,
                        Status.BAD_RESP_ERR,
                        Cause.PROTOCOL_VIOLATION,
                        what,
                        answered("with a code that reliable connections do not have", syndrome));
        };
    }

    private static String answered(String reason, int syndrome) {
        return "The peer answered %s (NAK 0x%02x).".formatted(reason, syndrome);
    }
}
