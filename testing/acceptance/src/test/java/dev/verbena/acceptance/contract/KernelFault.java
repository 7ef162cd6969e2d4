package dev.verbena.acceptance.contract;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where a software device of Linux 6.12 falls short of the specifications. A test may branch or skip for one of these,
 * on that device only. The files are under {@code drivers/infiniband/sw}.
 */
@SuppressWarnings("ImmutableEnumChecker")
enum KernelFault {
    /**
     * When rxe refuses a request, its queue pair stops with no event ({@code rxe_receiver} in rxe_resp.c). Its program
     * learns only that the connection ended, once the requester has polled the failure and hung up.
     */
    RXE_RAISES_NO_EVENT(Cause.DISCONNECTED, Cause.FLUSHED_ONLY),
    /**
     * rxe calls a receive that is too short, or whose key is wrong, malformed: {@code copy_data} in rxe_mr.c gives
     * EINVAL for both, and {@code send_data_in} in rxe_resp.c tells a length error only by ENOSPC.
     */
    RXE_MISNAMES_RECEIVE_FAULTS(Cause.MALFORMED_WORK_REQUEST, Cause.PEER_FAILED),
    /** rxe checks a request against a window's region, but not against the window ({@code check_rkey} in rxe_resp.c). */
    RXE_IGNORES_WINDOW_BOUNDS,
    /**
     * Whatever limit it states, rxe cannot register more than 1 GiB, and logs a warning: its table of pages must be
     * one block of the kernel's memory ({@code __alloc_mr_page_info} in rxe_mr.c).
     */
    RXE_REFUSES_HUGE_REGIONS,
    /** rxe lets a peer invalidate another queue pair's window ({@code rxe_invalidate_mw} in rxe_mw.c). */
    RXE_INVALIDATES_ANY_WINDOW,
    /**
     * rxe acknowledges a Send whose invalidation it refuses, and fails the receive as an invalid request
     * ({@code RESPST_ERR_INVALIDATE_RKEY} in rxe_resp.c).
     */
    RXE_ACKNOWLEDGES_BAD_INVALIDATIONS(Cause.MALFORMED_WORK_REQUEST, Cause.DISCONNECTED),
    /** siw fails a receive whose key is wrong with GENERAL_ERR ({@code siw_rdmap_complete} in siw_qp_rx.c). */
    SIW_MISNAMES_BAD_RECEIVES(Cause.DEVICE_FAULT),
    /**
     * siw writes a Terminate to the kernel's log and drops the connection ({@code siw_proc_terminate} in siw_qp_rx.c),
     * so the requester's program sees only flushes.
     */
    SIW_HIDES_TERMINATES(Cause.DISCONNECTED, Cause.FLUSHED_ONLY),
    /**
     * siw raises no event for an unknown key or a missing receive ({@code siw_proc_write} and {@code siw_proc_send} in
     * siw_qp_rx.c).
     */
    SIW_OMITS_EVENTS(Cause.DISCONNECTED, Cause.FLUSHED_ONLY),
    /** An accepting siw takes as many Reads as its caller asks, whatever it was told ({@code siw_accept} in siw_cm.c). */
    SIW_RAISES_READ_DEPTH,
    /**
     * An accepting siw sends at once, where RFC 5044 has it wait for the first frame. A connecting siw fails with EINVAL
     * if that data has arrived when it reads the MPA reply ({@code siw_recv_mpa_rr} in siw_cm.c).
     */
    SIW_REJECTS_DATA_BEHIND_MPA_REPLY,
    /** A fenced Read ends the connection ({@code siw_activate_tx_from_sq} in siw_qp.c). */
    SIW_CANNOT_FENCE_READS,
    /**
     * A request that waits for Reads holds siw's one place for sending, so the peer's Reads get no answer meanwhile
     * ({@code siw_init_rresp} in siw_qp_rx.c). Two ends that wait at once do so for ever.
     */
    SIW_DEADLOCKS_ON_CROSSED_READS,
    /** siw treats no message as solicited ({@code siw_rqe_complete} in siw_qp.c), so a wait must wake for them all. */
    SIW_IGNORES_SOLICITATION,
    /**
     * If a Read of no bytes arrives while siw is sending, it answers with the buffer of what it sent last
     * ({@code siw_activate_tx} in siw_qp.c leaves it in place, and {@code siw_qp_sq_proc_tx} in siw_qp_tx.c uses it).
     */
    SIW_MISHANDLES_EMPTY_READS;

    private final Cause[] causesInstead;

    KernelFault(Cause... causesInstead) {
        this.causesInstead = causesInstead;
    }

    /** The causes that are right, or that one of the faults leaves in the place of the right one on this device. */
    static Set<Cause> causes(Device device, Cause right, KernelFault... faults) {
        Set<Cause> causes = EnumSet.of(right);
        Stream.of(faults)
                .filter(fault -> fault.afflicts(device))
                .forEach(fault -> causes.addAll(List.of(fault.causesInstead)));
        return causes;
    }

    /** A device is taken to be named after its driver, as {@code rxe0} is. */
    boolean afflicts(Device device) {
        return Boolean.parseBoolean(Fabric.property("kernelFaults", "true"))
                && device.info().name().regionMatches(true, 0, name(), 0, name().indexOf('_'));
    }
}
