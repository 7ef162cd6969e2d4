package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.event.RdmaCmEvent;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;

/** Builds the failure for an RDMA CM event that ends a connection or its set-up. */
final class RdmaCmFailures {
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
                        : RejectReasons.of(event, summary);
            case RdmaCma.RDMA_CM_EVENT_DEVICE_REMOVAL -> Failure.of(Cause.DEVICE_FAULT, summary, event.fact());
            case RdmaCma.RDMA_CM_EVENT_ADDR_CHANGE ->
                Failure.of(
                                Cause.LINK_DOWN,
                                summary,
                                "The bond that has its address failed over to another port.",
                                event.fact())
                        .withAdvice("Check the bond's links, and connect again.");
            default -> Failure.of(Cause.PEER_UNREACHABLE, summary, event.fact());
        };
    }

    /** For an id that the RDMA CM has put on another device than that of our queue pairs. */
    static Failure addressMoved(String summary, String openDevice, RdmaCmId id) {
        return Failure.of(
                        Cause.LINK_DOWN,
                        summary,
                        "The local address has moved from " + openDevice + " to "
                                + id.deviceName().orElse("an interface with no RDMA device")
                                + ", as when a bond fails over.")
                .withAdvice("Check the bond's links, then close the device and open it again at the same address.");
    }

    static Failure openedByName(String summary) {
        return Failure.of(
                        Cause.BAD_ADDRESS_CONFIG,
                        summary,
                        "The device was opened by name, and the RDMA CM needs an IP address.")
                .withAdvice(
                        "Check that the port has one, through IPoIB on InfiniBand, and use Device.at. Or connect with"
                                + " QueuePair.modify.");
    }
}
