package dev.verbena.soft.roce;

import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Faults;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.Timeouts;

/** Words the answers, and the lack of one, that end a request. */
final class Answers {
    private Answers() {}

    static Fault none(ReliableLink link, long waited) {
        SendQueue sends = link.queuePair.sends();
        String fact = "It was sent again and again for " + Timeouts.describe(waited) + ", and never acknowledged.";
        return sends.requestFault(
                        sends.completed(),
                        Status.RETRY_EXC_ERR,
                        Cause.PEER_UNREACHABLE,
                        link.station.explainSilence(link.path.peer(), fact))
                .advise("Check that the peer is running, and that the path passes UDP port 4791 with payloads of "
                        + link.path.mtu() + " bytes.");
    }

    static Fault tooLarge(ReliableLink link, Status status, MtuMismatch mismatch) {
        SendQueue sends = link.queuePair.sends();
        return link.adopt(mismatch, sends.requestFault(sends.completed(), status, Cause.MTU_MISMATCH, mismatch.fact()));
    }

    static Fault neverReady(SendQueue sends, int retries) {
        String fact = "The peer had no receive posted, "
                + (retries == 0 ? "and no retry is allowed." : "at any of " + (retries + 1) + " tries.");
        return sends.requestFault(sends.completed(), Status.RNR_RETRY_EXC_ERR, Cause.NO_RECEIVE_POSTED, fact);
    }

    static Fault senseless(SendQueue sends, Packet packet) {
        String fact = "The peer answered with opcode 0x%02x and %s, which is not what was asked for."
                .formatted(packet.opcode(), Failures.bytes(packet.payloadBytes()));
        return sends.requestFault(sends.completed(), Status.BAD_RESP_ERR, Cause.PROTOCOL_VIOLATION, fact);
    }

    static Fault refusal(SendQueue sends, long number, int syndrome) {
        WorkRequest request = sends.get(number);
        boolean send = request.opcode == Opcode.SEND;
        String what = send
                ? "It had " + Failures.bytes(request.length)
                        + (request.invalidates ? ", and was to invalidate key " + Failures.key(request.remoteKey) : "")
                        + "."
                : Faults.covered(request.length, request.remoteAddress, request.remoteKey);
        return switch (syndrome) {
            case Syndrome.INVALID_REQUEST ->
                sends.requestFault(
                        number,
                        Status.REM_INV_REQ_ERR,
                        send ? Cause.MESSAGE_TOO_LONG : Cause.MALFORMED_WORK_REQUEST,
                        what,
                        answered("\"invalid request\"", syndrome));
            case Syndrome.ACCESS_ERROR ->
                sends.requestFault(
                        number,
                        Status.REM_ACCESS_ERR,
                        Cause.BAD_REMOTE_BUFFER,
                        what,
                        answered("\"remote access error\"", syndrome));
            case Syndrome.OPERATION_ERROR ->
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
