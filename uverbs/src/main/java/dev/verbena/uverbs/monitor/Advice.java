package dev.verbena.uverbs.monitor;

import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;

/** What to check, for a program that uses libibverbs. The engine's own advice is for the Java API. */
final class Advice {
    static final String FOR_INJECTED = "Check that the program handles this error.";

    static final String FOR_RNR = "Check that the peer calls ibv_post_recv before each message is sent, and posts the"
            + " first receives before it connects or accepts.";

    static final String FOR_LOST_PEER =
            "Check why the peer stopped, and that it waits until this end's requests have completed.";

    static final String FOR_MISMATCH = "Check the attributes that each end gives ibv_modify_qp, and that both ends"
            + " reach IBV_QPS_RTR before either sends.";

    private Advice() {}

    static String of(Failure failure) {
        return switch (failure.cause()) {
            case BAD_LOCAL_BUFFER ->
                "Check the addr, length and lkey of each ibv_sge against the range and access flags that ibv_reg_mr was given, and that the memory"
                        + " stays registered and mapped until the request completes.";
            // With no status, it was the queue pair that refused the request, and not a region.
            case BAD_REMOTE_BUFFER ->
                failure.status().isEmpty()
                        ? failure.advice()
                        : "Check the request's remote_addr, length and rkey against the ibv_reg_mr or the memory window that they"
                                + " came from, its IBV_ACCESS_REMOTE flags, and that it stays registered until the request completes.";
            case NO_RECEIVE_POSTED -> FOR_RNR + " With an rnr_retry of 7, a request waits for a receive.";
            case MESSAGE_TOO_LONG ->
                "Check that each receive's ibv_sge entries have room for the longest message. A datagram is at most"
                        + " the port's active_mtu, and its receive needs 40 more bytes.";
            case MALFORMED_WORK_REQUEST ->
                failure.status().orElse(null) == Status.MW_BIND_ERR
                        ? "Check the memory window's type and state, and its ibv_mw_bind_info against the region."
                        : "Check the request against its queue pair's type and ibv_qp_cap, and against the"
                                + " responder's qp_access_flags and max_dest_rd_atomic.";
            case PEER_UNREACHABLE ->
                "Check that the peer is running with its queue pair in IBV_QPS_RTR or IBV_QPS_RTS, that dgid,"
                        + " dest_qp_num and the PSNs are those that it sent, and that UDP port 4791 reaches it."
                        + " Another host needs --bind.";
            case PEER_FAILED -> "Check the peer's completions and asynchronous events: the fault is there.";
            case QUEUE_OVERRUN ->
                "Check that the cqe given to ibv_create_cq has room for every request of every queue pair that uses"
                        + " the queue, and that the program calls ibv_poll_cq.";
            case PROTOCOL_VIOLATION ->
                "Check that both ends give ibv_modify_qp the same path_mtu, and that each end's max_rd_atomic is"
                        + " at most the other's max_dest_rd_atomic. --pcap shows the packets.";
            case MTU_MISMATCH -> "Check that both ends have the same path_mtu, and that the network carries it.";
            default -> failure.advice();
        };
    }
}
