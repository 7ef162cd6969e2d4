package dev.verbena.ibverbs.device;

import dev.verbena.verbs.Transport;

/** The ways in which Linux's drivers depart from the usual behaviour of verbs and the RDMA CM. */
public final class DriverQuirks {
    private static final int INTEL_VENDOR = 0x8086;
    private static final int RXE_VENDOR = 0xffffff;
    private static final int SIW_VENDOR = 0x626d74;

    /** Linux's Soft-iWARP. */
    private final boolean siw;

    /** Linux's Soft-RoCE. */
    private final boolean rxe;

    /** An Intel adapter in iWARP mode. */
    private final boolean irdma;

    DriverQuirks(int vendorId, Transport transport) {
        siw = vendorId == SIW_VENDOR;
        rxe = vendorId == RXE_VENDOR;
        irdma = vendorId == INTEL_VENDOR && transport == Transport.IWARP;
    }

    /** siw's library takes the mmap offset 0x90000 for "none", so it cannot create a queue that would land there. */
    boolean hasUnusableMmapOffset() {
        return siw;
    }

    /** siw raises no completion event when it is armed for solicited completions only. */
    public boolean ignoresSolicitedNotification() {
        return siw;
    }

    /** siw completes a Send or Write while a Read ahead of it is still in flight. */
    public boolean completesAheadOfReads() {
        return siw;
    }

    /** siw refuses a receive with no scatter entry, though the entry may be empty. */
    public boolean needsScatterEntry() {
        return siw;
    }

    /** siw gives LOC_QP_OP_ERR to any request that it could not send, mostly because the connection has gone. */
    public boolean flushesSendsAsOperationError() {
        return siw;
    }

    /** siw raises QP_REQ_ERR, and not QP_ACCESS_ERR, for a peer's Read with a wrong key, range or right. */
    public boolean reportsAccessErrorAsRequestError() {
        return siw;
    }

    /** rxe passes on the kernel's flag for an invalidation, which in user space has the value of IBV_WC_IP_CSUM_OK. */
    public boolean flagsInvalidationAsChecksumOk() {
        return rxe;
    }

    /** irdma tells a listener only one of the client's two read depths, and negotiates both by itself. */
    public boolean negotiatesReadDepthsItself() {
        return irdma;
    }

    /** siw and irdma swap the initiator depth and the responder resources in the event for a connect's reply. */
    public boolean swapsReadDepthsInReply() {
        return siw || irdma;
    }
}
