package dev.verbena.ibverbs.device;

import static dev.verbena.ibverbs.device.Driver.ERDMA;
import static dev.verbena.ibverbs.device.Driver.HFI1;
import static dev.verbena.ibverbs.device.Driver.HNS;
import static dev.verbena.ibverbs.device.Driver.I40IW;
import static dev.verbena.ibverbs.device.Driver.IRDMA;
import static dev.verbena.ibverbs.device.Driver.MANA;
import static dev.verbena.ibverbs.device.Driver.MLX4;
import static dev.verbena.ibverbs.device.Driver.MLX5;
import static dev.verbena.ibverbs.device.Driver.QEDR;
import static dev.verbena.ibverbs.device.Driver.RXE;
import static dev.verbena.ibverbs.device.Driver.SIW;

import dev.verbena.verbs.Transport;

/**
 * The ways in which drivers depart from the usual behaviour of verbs and the RDMA CM. Each names its source: a function
 * in rdma-core 65's providers, or in Linux 6.12's drivers. Only those of rxe and siw have been seen on a device.
 */
public final class DriverQuirks {
    private final Driver driver;
    private final boolean iwarp;

    DriverQuirks(Driver driver, Transport transport) {
        this.driver = driver;
        iwarp = transport == Transport.IWARP;
    }

    private boolean isIrdma() {
        return driver == IRDMA || driver == I40IW;
    }

    // Capabilities and limits.

    /**
     * No attribute says this, and it must not be tried: when the kernel refuses, {@code bnxt_re_resize_cq} frees the
     * buffer that the queue still uses. These providers have a {@code resize_cq} that is safe to call.
     */
    boolean resizesCompletionQueues() {
        return driver == RXE || driver == MLX4 || driver == MLX5 || driver == IRDMA || driver == HFI1;
    }

    /** irdma has windows of type 2, but sets only the general flag ({@code irdma_query_device} in Linux). */
    boolean omitsWindowType() {
        return driver == IRDMA;
    }

    /** The providers of qedr and mana have no {@code create_ah} ({@code qelr_ctx_ops}, {@code mana_ctx_ops}). */
    boolean lacksDatagrams() {
        return driver == QEDR || driver == MANA;
    }

    /**
     * qedr counts a shared queue's consumed receives with no lock ({@code process_resp_one_srq}), and reports an empty
     * one as failed ({@code qedr_affiliated_event} in Linux).
     */
    boolean hasUnsafeSharedReceiveQueues() {
        return driver == QEDR;
    }

    /**
     * No verb reports this limit, and other adapters take 64 bytes. The X722 takes 48
     * ({@code I40IW_MAX_INLINE_DATA_SIZE}). hfi1 and mana accept the request for inline data, and then use its empty key
     * ({@code rvt_lkey_ok} in Linux, {@code mana_post_send}).
     */
    int inlineBytes() {
        return switch (driver) {
            case HFI1, MANA -> 0;
            case I40IW -> 48;
            default -> 64;
        };
    }

    /** Before rdma-core 61, mana repeats the first entry of a list in place of the others ({@code gdma_write_sge}). */
    int maxListEntries() {
        return driver == MANA ? 1 : Integer.MAX_VALUE;
    }

    /**
     * mlx5's {@code max_qp_wr} counts blocks of 64 bytes. A reliable request needs 192 bytes before its list, so it takes
     * at least four ({@code mlx5_calc_sq_size}).
     */
    int blocksForEachSend() {
        return driver == MLX5 ? 4 : 1;
    }

    /** Of an mlx5 request's 512 bytes, those 192 leave room for 20 entries ({@code mlx5_calc_send_wqe}). */
    int maxGatherEntries() {
        return driver == MLX5 ? 20 : maxListEntries();
    }

    /** mlx5 refuses to bind a longer window ({@code set_bind_wr}). */
    long maxWindowBytes() {
        return driver == MLX5 ? 1L << 31 : Long.MAX_VALUE;
    }

    /** mana keeps its Reads in a second queue, of one page ({@code get_queue_size}). */
    public int maxPostedReads() {
        return driver == MANA ? 128 : Integer.MAX_VALUE;
    }

    // Queues.

    /**
     * siw's provider takes the mmap offset 0x90000 for "none", so it cannot create a queue that would land there
     * ({@code SIW_INVAL_UOBJ_KEY}).
     */
    boolean hasUnusableMmapOffset() {
        return driver == SIW;
    }

    /**
     * A small message comes in the completion entry, and {@code ibv_poll_cq} copies it to the receive's address without
     * checking its key (mlx5's {@code handle_responder}, hns's {@code handle_recv_inl_data}).
     */
    public boolean copiesReceivesInPoll() {
        return driver == MLX5 || driver == HNS;
    }

    /**
     * A qedr completion entry points to its queue pair, and {@code qelr_destroy_qp} frees that without removing the
     * entries. A later {@code qelr_poll_cq} would write through the pointer.
     */
    public boolean leavesDanglingCompletions() {
        return driver == QEDR;
    }

    /**
     * InfiniBand requires IBV_EVENT_QP_LAST_WQE_REACHED. siw never raises it, and cxgb4 not after an orderly close
     * ({@code __flush_qp} in Linux).
     */
    public boolean raisesLastWqeReached() {
        return !iwarp;
    }

    /** siw raises no event when it is armed for solicited completions only ({@code siw_rqe_complete} in Linux). */
    public boolean ignoresSolicitedNotification() {
        return driver == SIW;
    }

    /** siw completes a Send or Write while a Read ahead of it is in flight ({@code siw_qp_sq_process} in Linux). */
    public boolean completesAheadOfReads() {
        return driver == SIW;
    }

    /** siw refuses a receive with no scatter entry, though the entry may be empty ({@code push_recv_wqe}). */
    public boolean needsScatterEntry() {
        return driver == SIW;
    }

    /**
     * Between two queue pairs of one port, hfi1 checks the key of a zero-length Read, but not that of a zero-length
     * Write ({@code rvt_ruc_loopback} in Linux).
     */
    public boolean checksKeyOfEmptyRead() {
        return driver == HFI1;
    }

    /**
     * siw gives LOC_QP_OP_ERR to any request that it could not send, mostly because the connection has gone
     * ({@code siw_qp_sq_process} in Linux).
     */
    public boolean flushesSendsAsOperationError() {
        return driver == SIW;
    }

    /**
     * siw raises QP_REQ_ERR, and not QP_ACCESS_ERR, for a peer's Read with a wrong key, range or right
     * ({@code siw_qp_sq_process} in Linux).
     */
    public boolean reportsAccessErrorAsRequestError() {
        return driver == SIW;
    }

    /**
     * rxe passes on the kernel's flag for an invalidation, which in user space has the value of IBV_WC_IP_CSUM_OK
     * ({@code do_complete} in Linux).
     */
    public boolean flagsInvalidationAsChecksumOk() {
        return driver == RXE;
    }

    // Connections.

    /**
     * These keep a read depth as its logarithm, and mlx5 rounds up or down, depending on the kernel
     * ({@code __mlx5_ib_modify_qp} and {@code __mlx4_ib_modify_qp} in Linux).
     */
    public boolean roundsReadDepthsToPowersOfTwo() {
        return driver == MLX4 || driver == MLX5;
    }

    /**
     * irdma tells a listener only one of the client's two read depths, and negotiates both by itself
     * ({@code irdma_send_cm_event} in Linux).
     */
    public boolean negotiatesReadDepthsItself() {
        return iwarp && isIrdma();
    }

    /**
     * These swap the initiator depth and the responder resources in the event for a connect's reply
     * ({@code siw_cm_upcall}, {@code irdma_send_cm_event} and {@code qed_iwarp_parse_private_data} in Linux).
     */
    public boolean swapsReadDepthsInReply() {
        return iwarp && (driver == SIW || driver == QEDR || isIrdma());
    }

    /** erdma leaves both read depths at 0 in the event for a connect's reply ({@code erdma_cm_upcall} in Linux). */
    public boolean omitsReadDepthsInReply() {
        return iwarp && driver == ERDMA;
    }

    /**
     * On iWARP the queue pair is ready when {@code rdma_accept} returns, except on qedr, whose firmware goes on with the
     * handshake ({@code qedr_iw_accept} in Linux).
     */
    public boolean isReadyAfterAccept() {
        return iwarp && driver != QEDR;
    }
}
