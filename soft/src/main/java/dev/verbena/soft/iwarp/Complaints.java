package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.LostMemory;
import dev.verbena.soft.engine.Refusal;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.Addresses;
import dev.verbena.verbs.spi.Failures;

/** Words what this end finds wrong with its peer's frames. */
final class Complaints {
    private final SoftQueuePair queuePair;

    Complaints(SoftQueuePair queuePair) {
        this.queuePair = queuePair;
    }

    static String connectionFailed(SoftQueuePair queuePair) {
        return "The connection to " + Addresses.format(queuePair.peer().address()) + " failed";
    }

    /** The peer broke the protocol. */
    Violation broken(TerminateCode code, String fact) {
        return invalid(code, Cause.PROTOCOL_VIOLATION, connectionFailed(queuePair), fact);
    }

    Violation badCrc(int frameBytes, int sent, int computed) {
        queuePair.counters().increment(Counter.CRC_ERRORS);
        String fact = "A frame of %d bytes came with CRC 0x%08x, but its bytes give 0x%08x. None of it was placed."
                .formatted(frameBytes, sent, computed);
        return new Violation(TerminateCode.BAD_CRC, Fault.of(Cause.BAD_CRC, connectionFailed(queuePair), fact));
    }

    Violation noReceive(int sequence) {
        String fact = "No receive was posted for message " + Integer.toUnsignedString(sequence)
                + " of the connection, and iWARP cannot make a sender wait.";
        return invalid(TerminateCode.NO_BUFFER, Cause.NO_RECEIVE_POSTED, refused("A Send"), fact);
    }

    Violation tooManyReads(int depth) {
        Violation violation = invalid(
                TerminateCode.NO_BUFFER,
                Cause.PROTOCOL_VIOLATION,
                refused("An RDMA read"),
                "It went beyond this end's inbound read depth of " + depth + ".");
        violation.fault.advise("Check that the peer's outbound read depth is no higher than that.");
        return violation;
    }

    Violation tooLong(long length, boolean whole, long room) {
        String fact = "The message has " + (whole ? "" : "at least ") + Failures.bytes(length)
                + ", and the receive has room for " + room + ".";
        return new Violation(
                TerminateCode.TOO_LONG,
                queuePair
                        .receives()
                        .receiveFault(Status.LOC_LEN_ERR, Cause.MESSAGE_TOO_LONG, fact)
                        .raise(AsyncEvent.Type.QP_REQ_ERR));
    }

    Violation refusedWrite(Refusal refusal, long length, long address, int key) {
        return denied(refusal, true, "An RDMA write", "It covered " + Failures.range(length, address, key) + ".");
    }

    Violation refusedRead(Refusal refusal, ReadRequest read) {
        String range = Failures.range(read.size, read.sourceOffset, read.sourceStag);
        return denied(refusal, false, "An RDMA read", "It covered " + range + ".")
                .about(read.toBytes());
    }

    Violation refusedInvalidation(Refusal refusal, int key) {
        return denied(refusal, false, "A Send", "It was to invalidate key " + Failures.key(key) + ".");
    }

    /** Memory that the peer had every right to was gone. */
    Violation lost(String request, LostMemory lost) {
        Failure failure = Failure.of(Cause.BAD_LOCAL_BUFFER, request + " from " + peer() + " failed", lost.fact())
                .withStatus(Status.LOC_PROT_ERR)
                .withAdvice("Check that memory outlives its region, and that nothing truncates a mapped file.");
        return new Violation(TerminateCode.STREAM_CATASTROPHIC, Fault.of(failure));
    }

    private Violation denied(Refusal refusal, boolean tagged, String request, String fact) {
        Failure failure = Failure.of(Cause.BAD_REMOTE_BUFFER, refused(request), fact, refusal.fact())
                .withStatus(Status.LOC_ACCESS_ERR)
                .withAdvice("Check the address, length, key and rights that the peer was given, and that they were not"
                        + " withdrawn before it had finished.");
        return new Violation(
                TerminateCode.of(refusal.kind(), tagged), Fault.of(failure).raise(AsyncEvent.Type.QP_ACCESS_ERR));
    }

    private static Violation invalid(TerminateCode code, Cause cause, String summary, String fact) {
        return new Violation(code, Fault.of(cause, summary, fact).raise(AsyncEvent.Type.QP_REQ_ERR));
    }

    private String refused(String request) {
        return request + " from " + peer() + " was refused";
    }

    private String peer() {
        return Addresses.format(queuePair.peer().address());
    }
}
