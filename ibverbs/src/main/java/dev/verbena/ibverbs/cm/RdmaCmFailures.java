package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.event.RdmaCmEvent;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;

/** Builds the failure for an RDMA CM event that ends a connection or its set-up. */
final class RdmaCmFailures {
    // Reasons in the REJ message of InfiniBand's CM, under Linux's names.
    private static final int IB_CM_REJ_INVALID_SERVICE_ID = 8;
    private static final int IB_CM_REJ_CONSUMER_DEFINED = 28;

    private RdmaCmFailures() {}

    /**
     * Builds the failure.
     *
     * @param connected whether the connection was established, or this end has accepted it
     */
    static Failure of(RdmaCmEvent event, String peer, boolean connected) {
        String summary = (connected ? "The connection to " : "Connecting to ") + peer + " failed";
        return switch (event.type()) {
            case RdmaCma.RDMA_CM_EVENT_DISCONNECTED ->
                Failure.of(
                                Cause.DISCONNECTED,
                                "The connection to " + peer + " ended",
                                "The peer closed the connection, or its process ended.")
                        .withAdvice(
                                "Check the peer's log, if that was not expected: a device may tell only one end of a refused request.");
            case RdmaCma.RDMA_CM_EVENT_ADDR_ERROR, RdmaCma.RDMA_CM_EVENT_ROUTE_ERROR ->
                Failure.of(
                        new ErrnoException("", -event.status()).cause(Cause.BAD_ADDRESS_CONFIG), summary, event.fact());
            case RdmaCma.RDMA_CM_EVENT_REJECTED ->
                connected
                        ? Failure.of(Cause.DISCONNECTED, summary, "The caller gave up.", event.fact())
                        : Failure.of(Cause.CONNECTION_REJECTED, summary, whoRejected(event), event.fact());
            case RdmaCma.RDMA_CM_EVENT_DEVICE_REMOVAL -> Failure.of(Cause.DEVICE_FAULT, summary, event.fact());
            default -> Failure.of(Cause.PEER_UNREACHABLE, summary, event.fact());
        };
    }

    private static String whoRejected(RdmaCmEvent event) {
        if (event.status() == IB_CM_REJ_INVALID_SERVICE_ID) {
            return "Nothing listens on that port.";
        }
        return event.status() == IB_CM_REJ_CONSUMER_DEFINED || event.privateData().length > 0
                ? "The listener rejected it."
                : "The peer refused it.";
    }
}
