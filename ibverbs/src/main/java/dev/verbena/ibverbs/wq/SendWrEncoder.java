package dev.verbena.ibverbs.wq;

import static java.util.Objects.requireNonNull;

import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.SendWr;
import dev.verbena.ibverbs.ffi.Verbs.Sge;
import dev.verbena.ibverbs.memory.MemoryRegionGrant;
import dev.verbena.ibverbs.memory.MemoryWindowGrant;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.spi.WorkRequest;

/** Writes requests as {@code ibv_send_wr}. */
final class SendWrEncoder {
    /** A responder does not check the key of a zero-length Write or Read, but some adapters refuse to send the key 0. */
    private static final int ANY_KEY = 1;

    /** What became of a request to grant or revoke. */
    enum GrantResult {
        WRITTEN,
        DONE_LOCALLY,
        GRANT_CLOSED,
        GRANT_STILL_OPEN
    }

    private SendWrEncoder() {}

    static int sendFlags(WorkRequest request) {
        return (request.signalled ? Verbs.IBV_SEND_SIGNALED : 0)
                | (request.fenced ? Verbs.IBV_SEND_FENCE : 0)
                | (request.solicited ? Verbs.IBV_SEND_SOLICITED : 0)
                | (request.inline && request.length > 0 ? Verbs.IBV_SEND_INLINE : 0);
    }

    /** Returns false if the request's address handle has been closed. */
    static boolean write(long wr, WorkRequest request, WorkRequestChain chain, DriverQuirks quirks) {
        SendWr.SG_LIST.set(wr, chain.sgListOf(wr));
        SendWr.NUM_SGE.set(wr, chain.writeSgList(wr, request));
        SendWr.OPCODE.set(wr, opcode(request));
        if (request.opcode == Opcode.READ && request.length == 0) {
            // irdma takes the sink's key from the first entry, even of an empty list (irdma_uk_rdma_read).
            Sge.LKEY.set(chain.sgListOf(wr), ANY_KEY);
            if (quirks.checksKeyOfEmptyRead()) {
                // On InfiniBand, a Write's acknowledgement also shows that all earlier data has arrived.
                SendWr.OPCODE.set(wr, Verbs.IBV_WR_RDMA_WRITE);
            }
        }
        if (request.hasImmediate) {
            SendWr.IMM_DATA.set(wr, NativeMemory.networkOrder(request.immediate));
        } else if (request.invalidates) {
            SendWr.INVALIDATE_RKEY.set(wr, request.remoteKey);
        }
        if (request.route instanceof IbvAddressHandle handle) {
            long ah = handle.pointer();
            SendWr.UD_AH.set(wr, ah);
            SendWr.UD_REMOTE_QPN.set(wr, request.remoteQueuePair);
            SendWr.UD_REMOTE_QKEY.set(wr, request.remoteKey);
            return ah != 0;
        }
        if (request.opcode == Opcode.WRITE || request.opcode == Opcode.READ) {
            SendWr.RDMA_REMOTE_ADDR.set(wr, request.remoteAddress);
            SendWr.RDMA_RKEY.set(wr, request.length == 0 && request.remoteKey == 0 ? ANY_KEY : request.remoteKey);
        } else if (request.opcode != Opcode.SEND) {
            SendWr.ATOMIC_REMOTE_ADDR.set(wr, request.remoteAddress);
            SendWr.ATOMIC_RKEY.set(wr, request.remoteKey);
            SendWr.ATOMIC_COMPARE_ADD.set(wr, request.operand);
            SendWr.ATOMIC_SWAP.set(wr, request.swap);
        }
        return true;
    }

    private static int opcode(WorkRequest request) {
        return switch (request.opcode) {
            case WRITE -> request.hasImmediate ? Verbs.IBV_WR_RDMA_WRITE_WITH_IMM : Verbs.IBV_WR_RDMA_WRITE;
            case READ -> Verbs.IBV_WR_RDMA_READ;
            case FETCH_ADD -> Verbs.IBV_WR_ATOMIC_FETCH_AND_ADD;
            case COMPARE_SWAP -> Verbs.IBV_WR_ATOMIC_CMP_AND_SWP;
            default ->
                request.hasImmediate
                        ? Verbs.IBV_WR_SEND_WITH_IMM
                        : request.invalidates ? Verbs.IBV_WR_SEND_WITH_INV : Verbs.IBV_WR_SEND;
        };
    }

    static GrantResult writeGrantOrRevoke(long wr, WorkRequest request, long wrId) {
        boolean opens = request.opcode == Opcode.GRANT;
        if (request.grant instanceof MemoryWindowGrant window) {
            if (opens && window.isBound()) {
                return GrantResult.GRANT_STILL_OPEN;
            }
            if (opens) {
                return window.writeBind(wr, request, wrId) ? GrantResult.WRITTEN : GrantResult.GRANT_CLOSED;
            }
            return window.writeLocalInvalidate(wr, wrId) ? GrantResult.WRITTEN : GrantResult.DONE_LOCALLY;
        }
        MemoryRegionGrant grant = (MemoryRegionGrant) requireNonNull(request.grant);
        if (!opens) {
            grant.revoke();
            return GrantResult.DONE_LOCALLY;
        }
        return grant.isOpen()
                ? GrantResult.GRANT_STILL_OPEN
                : grant.open(request.remoteKey) ? GrantResult.DONE_LOCALLY : GrantResult.GRANT_CLOSED;
    }

    static void writeZeroLengthWrite(long wr) {
        SendWr.OPCODE.set(wr, Verbs.IBV_WR_RDMA_WRITE);
        SendWr.RDMA_RKEY.set(wr, ANY_KEY);
    }
}
