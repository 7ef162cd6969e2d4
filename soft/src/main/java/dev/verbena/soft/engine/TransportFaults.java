package dev.verbena.soft.engine;

import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.UnexpectedErrors;

/** Builds the faults that are the same on every transport. */
public final class TransportFaults {
    private static final System.Logger LOG = System.getLogger("dev.verbena.soft");

    private TransportFaults() {}

    public static String connectionFailed(QueuePairContext queuePair) {
        return "The connection to " + peerOf(queuePair) + " failed";
    }

    public static Fault disconnected(QueuePairContext queuePair, String how) {
        return Fault.of(
                Cause.DISCONNECTED,
                "The connection to " + peerOf(queuePair) + " ended",
                how + (queuePair.receives().isMidMessage() ? ", in the middle of a message." : "."));
    }

    /** The peer sent something that this end cannot carry out. */
    public static Fault invalid(Cause cause, String summary, String fact) {
        return Fault.of(cause, summary, fact).raise(AsyncEvent.Kind.QP_REQ_ERR);
    }

    public static Fault tooManyReads(QueuePairContext queuePair, String request, int depth) {
        return invalid(
                        Cause.PROTOCOL_VIOLATION,
                        refused(queuePair, request),
                        "It went beyond this end's inbound read depth of " + depth + ".")
                .advise("Check that the peer's outbound read depth is no higher than that.");
    }

    public static Fault notEnabled(QueuePairContext queuePair, String request) {
        return invalid(
                        Cause.BAD_REMOTE_BUFFER,
                        refused(queuePair, request),
                        "The queue pair's qp_access_flags do not allow it.")
                .advise(
                        "Check the qp_access_flags that ibv_modify_qp was given, or the responder_resources of the connection.");
    }

    public static Fault tooLong(QueuePairContext queuePair, long length, boolean whole, long room) {
        String fact = "The message has " + (whole ? "" : "at least ") + Failures.bytes(length)
                + ", and the receive has room for " + room + ".";
        return queuePair
                .receives()
                .receiveFault(Status.LOC_LEN_ERR, Cause.MESSAGE_TOO_LONG, fact)
                .raise(AsyncEvent.Kind.QP_REQ_ERR);
    }

    /** The peer named memory that it may not touch. */
    public static Fault denied(QueuePairContext queuePair, String request, String fact, AccessViolation violation) {
        Failure failure = Failure.of(Cause.BAD_REMOTE_BUFFER, refused(queuePair, request), fact, violation.fact())
                .withStatus(Status.LOC_ACCESS_ERR)
                .withAdvice("Check the address, length, key and rights that the peer was given, and that they were not"
                        + " withdrawn before it had finished.");
        return Fault.of(failure).raise(AsyncEvent.Kind.QP_ACCESS_ERR);
    }

    /** The peer's request was valid, but the region's memory was gone. */
    public static Fault lost(QueuePairContext queuePair, String request, RegionUnavailable lost) {
        Failure failure = Failure.of(
                        Cause.BAD_LOCAL_BUFFER, request + " from " + peerOf(queuePair) + " failed", lost.fact())
                .withStatus(Status.LOC_PROT_ERR)
                .withAdvice("Check that memory outlives its region, and that nothing truncates a mapped file.");
        // An application that only serves Reads and Writes makes no call that could report this. The peer's failure
        // points to this log.
        if (lost.isFirstForRegion()) {
            LOG.log(System.Logger.Level.WARNING, failure);
        }
        return Fault.of(failure);
    }

    /** The advice for a peer that failed on its own side under a Read or Write, which is all that the wire says. */
    public static Fault withLostMemoryAdvice(Fault fault, Opcode opcode) {
        return fault.failure().cause() != Cause.PEER_FAILED || (opcode != Opcode.READ && opcode != Opcode.WRITE)
                ? fault
                : fault.advise(
                        "Check the memory behind the peer's region: a mapped file may have been truncated, or the"
                                + " memory freed. A Verbena peer logs which.");
    }

    /** Turns a bug into the failure of one connection, so that it does not end a thread that others depend on. */
    public static Fault unexpected(String summary, Throwable error) {
        return Fault.of(UnexpectedErrors.toFailure(summary, error));
    }

    public static String covered(long length, long address, int key) {
        return "It covered " + Failures.range(length, address, key) + ".";
    }

    public static String refused(QueuePairContext queuePair, String request) {
        return request + " from " + peerOf(queuePair) + " was refused";
    }

    private static String peerOf(QueuePairContext queuePair) {
        return Addresses.format(queuePair.peerAddress());
    }
}
