package dev.verbena.ibverbs.wq;

import static java.util.Objects.requireNonNull;

import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.Wc;
import dev.verbena.ibverbs.memory.QueuePairGrants;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.support.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Posts one queue pair's receives, and turns their work completions into the API's. The slots are the queue pair's own
 * or those of a shared receive queue. It needs the group's lock.
 */
public final class IbvReceiveQueue {
    private final QueuePair owner;
    private final IbvCompletionQueue completions;
    private final QueuePairGrants grants;
    private final Supplier<String> peerName;
    private final ReceiveQueueSlots slots;
    private final boolean shared;
    private final boolean datagram;
    private final boolean infiniband;
    private final int invalidationFlags;

    /** The slots of a shared receive queue that this queue pair had consumed when it failed. */
    private final List<Integer> sharedSlotsToFlush = new ArrayList<>(0);

    private @Nullable ReceiveConsumer consumer;

    /** How many receives of its own the device has been given, and has not completed. */
    private int withDevice;

    public IbvReceiveQueue(
            QueuePair owner,
            IbvPort port,
            QueuePairOptions options,
            IbvCompletionQueue completions,
            @Nullable IbvSharedReceiveQueue srq,
            QueuePairGrants grants,
            Supplier<String> peerName) {
        this.owner = owner;
        this.completions = completions;
        this.grants = grants;
        this.peerName = peerName;
        shared = srq != null;
        datagram = options.queueKey().isPresent();
        infiniband = port.facts().transport() == Transport.INFINIBAND;
        invalidationFlags =
                Verbs.IBV_WC_WITH_INV | (port.quirks().flagsInvalidationAsChecksumOk() ? Verbs.IBV_WC_IP_CSUM_OK : 0);
        slots = srq != null
                ? srq.slots()
                : new ReceiveQueueSlots(
                        port.ops().postRecv(), port.quirks(), options.receiveDepth(), options.scatterEntries(), null);
    }

    public static boolean isReceive(long wrId) {
        return (wrId & ReceiveQueueSlots.RECEIVE_FLAG) != 0;
    }

    public boolean isShared() {
        return shared;
    }

    /** Names the queue pair that is to stop if the region of a posted receive closes. */
    public void attach(ReceiveConsumer queuePair) {
        consumer = queuePair;
        slots.withRegions(regions -> regions.attach(queuePair));
    }

    /** The queue pair has been destroyed and flushed. */
    public void close() {
        slots.withRegions(regions -> {
            regions.detach(requireNonNull(consumer));
            if (!shared) {
                regions.close();
            }
        });
    }

    public boolean isOwedCompletion() {
        return withDevice > 0;
    }

    /** Counts a work completion of any status. */
    public void onDeviceCompletion() {
        withDevice--;
    }

    /** Gives each receive a slot. Returns false, and records none, if they do not all fit. */
    public boolean record(WorkList requests) {
        return slots.record(requests);
    }

    /** Posts the receives that were recorded last. Returns the fault if the driver refuses them, or else null. */
    public @Nullable Fault post(long qp) {
        int error = slots.post(qp);
        withDevice += slots.postedCount();
        return error == 0 ? null : IbvFaults.ofFailedPost("ibv_post_recv", error, peerName.get());
    }

    public void onSuccess(int slot, long wc) {
        Opcode opcode = Wc.OPCODE.get(wc) == Verbs.IBV_WC_RECV_RDMA_WITH_IMM ? Opcode.RECEIVE_WRITE : Opcode.RECEIVE;
        Completion completion = report(slot, opcode, Status.SUCCESS, Wc.BYTE_LEN.get(wc));
        long flags = Wc.WC_FLAGS.get(wc);
        if ((flags & invalidationFlags) != 0) {
            completion.setInvalidated(Wc.INVALIDATED_RKEY.getInt(wc));
            grants.onRemoteInvalidation(completion.invalidatedKey);
        }
        completion.hasImmediate = (flags & Verbs.IBV_WC_WITH_IMM) != 0;
        completion.immediate = NativeMemory.networkOrder(Wc.IMM_DATA.getInt(wc));
        if (datagram) {
            completion.sourceQueuePair = Wc.SRC_QP.getInt(wc);
            // On RoCE a GRH always comes, and slid has no meaning.
            completion.sourceLid = infiniband ? Wc.SLID.getInt(wc) : 0;
            completion.lacksGrh = infiniband && (flags & Verbs.IBV_WC_GRH) == 0;
        }
    }

    /** Handles an error completion. Returns the fault, or null if the queue pair can carry on. */
    public @Nullable Fault onError(int slot, Status reported, int vendorError) {
        long length = slots.length(slot);
        boolean regionClosed = length == ReceiveQueueSlots.REGION_CLOSED;
        Status status = regionClosed ? Status.LOC_PROT_ERR : reported;
        Failure failure = Failure.of(
                        IbvFaults.causeOf(status, Opcode.RECEIVE),
                        Failures.requestFailed(Opcode.RECEIVE, slots.id(slot), peerName.get()),
                        regionClosed
                                ? "Its region was closed."
                                : "The receive has room for " + Failures.bytes(length) + ".")
                .withStatus(status)
                .withVendorError(vendorError);
        if (datagram && status == Status.LOC_LEN_ERR) {
            // Anyone can send a datagram, so one that is too long fails only its receive.
            report(slot, Opcode.RECEIVE, status, 0).failure = failure;
            return null;
        }
        onFlushed(slot);
        AsyncEvent.Kind event = status == Status.LOC_LEN_ERR ? AsyncEvent.Kind.QP_REQ_ERR : AsyncEvent.Kind.QP_FATAL;
        return Fault.of(failure).raise(event).blameReceive(slot);
    }

    /** Notes a flushed completion. The application gets it from {@link #flush}. */
    public void onFlushed(int slot) {
        if (shared) {
            sharedSlotsToFlush.add(slot);
        }
    }

    /**
     * Completes every outstanding receive: the one that failed with the given status, and the others as flushed.
     * Returns how many were flushed.
     */
    public int flush(long failedSlot, Status status) {
        int flushed = 0;
        for (int slot : shared ? sharedSlotsToFlush : slots.outstanding()) {
            report(slot, Opcode.RECEIVE, slot == failedSlot ? status : Status.WR_FLUSH_ERR, 0);
            flushed += slot == failedSlot ? 0 : 1;
        }
        sharedSlotsToFlush.clear();
        return flushed;
    }

    private Completion report(int slot, Opcode opcode, Status status, long length) {
        long id = slots.complete(slot);
        Completion completion = completions.add(owner, slots, 1);
        completion.set(id, opcode, status, length);
        return completion;
    }
}
