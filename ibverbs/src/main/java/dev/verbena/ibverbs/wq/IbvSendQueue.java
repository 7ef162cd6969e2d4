package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.SendWr;
import dev.verbena.ibverbs.memory.IbvMemoryRegion;
import dev.verbena.ibverbs.memory.MemoryRegionGrant;
import dev.verbena.ibverbs.memory.MemoryWindowGrant;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Posts the requests that {@link PostedSends} has recorded, by {@code ibv_post_send}. It needs the group's lock. */
public final class IbvSendQueue {
    private final PostedSends posted;
    private final Supplier<String> peerName;
    private final WorkRequestChain chain;
    private final DriverQuirks quirks;
    private final boolean completesAheadOfReads;

    /** Whether the last request that the device was given is unsignalled. */
    private boolean lastWasUnsignalled;

    /** Whether the next signalled request needs a fence, so that it cannot complete before an unsignalled Read. */
    private boolean unsignalledReadAhead;

    // The wr_id of the last request that the device has been given, of the last signalled one, and of the last
    // completed.
    private long lastPosted = -1;
    private long lastSignalled = -1;
    private long lastCompleted = -1;

    public IbvSendQueue(IbvPort port, QueuePairOptions options, PostedSends posted, Supplier<String> peerName) {
        this.posted = posted;
        this.peerName = peerName;
        quirks = port.quirks();
        completesAheadOfReads = quirks.completesAheadOfReads();
        chain = new WorkRequestChain(
                port.ops().postSend(),
                SendWr.STRUCT,
                SendWr.NEXT,
                options.sendDepth(),
                options.gatherEntries(),
                options.inlineBytes());
    }

    /** Whether a request binds or invalidates a memory window that still counts as bound. */
    public static boolean usesBoundWindow(WorkList requests) {
        for (int index = 0; index < requests.size(); index++) {
            WorkRequest request = requests.get(index);
            if ((request.opcode == Opcode.GRANT || request.opcode == Opcode.REVOKE)
                    && request.grant instanceof MemoryWindowGrant window
                    && window.isBound()) {
                return true;
            }
        }
        return false;
    }

    public static boolean hasGrantOrRevoke(WorkList requests) {
        for (int index = 0; index < requests.size(); index++) {
            if (requests.get(index).opcode == Opcode.GRANT || requests.get(index).opcode == Opcode.REVOKE) {
                return true;
            }
        }
        return false;
    }

    /** Revokes ahead of the post each grant that is a registration, unless the requests open it first. */
    public static void revokeRegistrations(WorkList requests) {
        Set<MemoryRegionGrant> opened = new HashSet<>();
        for (int index = 0; index < requests.size(); index++) {
            WorkRequest request = requests.get(index);
            if (request.grant instanceof MemoryRegionGrant grant) {
                if (request.opcode == Opcode.GRANT) {
                    opened.add(grant);
                } else if (request.opcode == Opcode.REVOKE && !opened.contains(grant)) {
                    grant.revoke();
                }
            }
        }
    }

    /** Notes a work completion of any status. */
    public void onDeviceCompletion(long wrId) {
        lastCompleted = Math.max(lastCompleted, wrId);
    }

    public boolean isOwedCompletion() {
        return lastCompleted < lastSignalled;
    }

    /** An unsignalled request gets a completion only if it fails or is flushed. */
    public boolean mayGetCompletion() {
        return lastCompleted < lastPosted;
    }

    /** Posts the requests up to the first that cannot be carried out, and returns that one's fault, or null. */
    public @Nullable Fault post(WorkList requests, long firstWrId, long qp) {
        chain.clear();
        Fault fault = null;
        int error = 0;
        for (int index = 0; index < requests.size() && fault == null && error == 0; index++) {
            WorkRequest request = requests.get(index);
            // The library reads a window's previous key when a bind is posted, so two binds need two calls.
            if (request.opcode == Opcode.GRANT
                    && request.grant instanceof MemoryWindowGrant window
                    && window.isBoundSince(firstWrId)) {
                error = postChain(qp);
            }
            fault = addToChain(request, firstWrId + index);
        }
        error = error != 0 ? error : postChain(qp);
        if (error != 0) {
            return IbvFaults.ofFailedPost("ibv_post_send", Math.abs(error), peerName.get());
        }
        posted.completeLocalRequests();
        return fault;
    }

    private int postChain(long qp) {
        int error = chain.post(qp);
        if (quirks.leavesDanglingCompletions()) {
            notePosted();
        }
        chain.clear();
        return error;
    }

    private void notePosted() {
        for (int index = 0; index < chain.postedCount(); index++) {
            long wr = chain.get(index);
            lastPosted = SendWr.WR_ID.get(wr);
            lastSignalled = (SendWr.SEND_FLAGS.get(wr) & Verbs.IBV_SEND_SIGNALED) != 0 ? lastPosted : lastSignalled;
        }
    }

    private @Nullable Fault addToChain(WorkRequest request, long wrId) {
        long wr = chain.prepare();
        for (int entry = 0; entry < request.entries; entry++) {
            if (!((IbvMemoryRegion) request.region(entry)).isOpen()) {
                Status status = request.opcode == Opcode.GRANT ? Status.MW_BIND_ERR : Status.LOC_PROT_ERR;
                return posted.fault(wrId, status, Cause.BAD_LOCAL_BUFFER, "Its region was closed.");
            }
        }
        boolean signalled = request.signalled;
        if (request.opcode != Opcode.GRANT && request.opcode != Opcode.REVOKE) {
            if (!SendWrEncoder.write(wr, request, chain, quirks)) {
                return malformed(wrId, Status.LOC_QP_OP_ERR, "Its address handle was closed.");
            }
        } else {
            switch (SendWrEncoder.writeGrantOrRevoke(wr, request, wrId)) {
                case GRANT_CLOSED -> {
                    return malformed(wrId, Status.MW_BIND_ERR, "The grant was closed.");
                }
                case GRANT_STILL_OPEN -> {
                    return malformed(wrId, Status.MW_BIND_ERR, "The grant is still open from an earlier request.");
                }
                case DONE_LOCALLY -> {
                    if (!signalled || !lastWasUnsignalled) {
                        posted.markDoneLocally(wrId);
                        return null;
                    }
                    // No completion would show that the unsignalled requests ahead have finished. A signalled Write of
                    // zero bytes is posted to get one.
                    SendWrEncoder.writeZeroLengthWrite(wr);
                }
                case WRITTEN -> {}
            }
        }
        SendWr.WR_ID.set(wr, wrId);
        boolean isRead = request.opcode == Opcode.READ;
        boolean needsFence = unsignalledReadAhead && signalled && !isRead;
        unsignalledReadAhead = !signalled && (unsignalledReadAhead || (completesAheadOfReads && isRead));
        SendWr.SEND_FLAGS.set(wr, SendWrEncoder.sendFlags(request) | (needsFence ? Verbs.IBV_SEND_FENCE : 0));
        lastWasUnsignalled = !signalled;
        chain.append();
        return null;
    }

    private Fault malformed(long wrId, Status status, String fact) {
        return posted.fault(wrId, status, Cause.MALFORMED_WORK_REQUEST, fact);
    }
}
