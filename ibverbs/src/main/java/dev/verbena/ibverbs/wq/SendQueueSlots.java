package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.cq.CompletionBuffer;
import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * The slot accounting of a send queue, and a copy of each request as the application posted it. It makes no native
 * call, and is guarded by the group's lock.
 *
 * <p>Requests are numbered from 0, and that number is the {@code wr_id} that the device sees. An error completion has
 * no valid opcode or length, so these come from the copy, and so do flushed completions.
 */
public final class SendQueueSlots implements CompletionBuffer.WorkQueue {
    private static final class Slot {
        long id;
        Opcode opcode = Opcode.SEND;
        long length;
        long remoteAddress;
        int remoteKey;
        boolean signalled;

        /** The request was carried out without the device. It completes as soon as those ahead of it have. */
        boolean doneLocally;

        /** The request is a Read that needs its own completion, because a later one does not imply it. */
        boolean needsOwnCompletion;
    }

    private final QueuePair owner;
    private final IbvCompletionQueue completions;
    private final Supplier<String> peerName;
    private final boolean completesAheadOfReads;
    private final Slot[] ring;

    // Counts of requests, with freed <= reported <= completed <= posted. A request is reported once a completion that
    // covers it is in the completion buffer, and freed once the application has polled that completion.
    private long posted;
    private long completed;
    private long reported;
    private long freed;

    /** One more than the highest {@code wr_id} for which the device has given a successful completion. */
    private long completedByDevice;

    public SendQueueSlots(
            QueuePair owner,
            int depth,
            IbvCompletionQueue completions,
            boolean completesAheadOfReads,
            Supplier<String> peerName) {
        this.owner = owner;
        this.completions = completions;
        this.completesAheadOfReads = completesAheadOfReads;
        this.peerName = peerName;
        ring = new Slot[depth];
        Arrays.setAll(ring, _ -> new Slot());
    }

    public boolean hasRoomFor(WorkList requests) {
        return posted - freed + requests.size() <= ring.length;
    }

    public boolean hasCompleted(long wrId) {
        return wrId < completed;
    }

    public boolean isIdle() {
        return completed == posted;
    }

    /** Gives each request a slot, and returns the {@code wr_id} of the first. */
    public long record(WorkList requests) {
        long first = posted;
        for (int index = 0; index < requests.size(); index++) {
            WorkRequest request = requests.get(index);
            Slot slot = slot(posted++);
            slot.id = request.id;
            slot.opcode = request.opcode;
            slot.length = request.opcode == Opcode.GRANT ? 0 : request.length;
            slot.remoteAddress = request.remoteAddress;
            slot.remoteKey = request.remoteKey;
            slot.signalled = request.signalled;
            slot.doneLocally = false;
            slot.needsOwnCompletion = completesAheadOfReads && request.opcode == Opcode.READ && request.signalled;
        }
        return first;
    }

    void markDoneLocally(long wrId) {
        slot(wrId).doneLocally = true;
    }

    /** Completes the requests that were done locally and have nothing outstanding ahead of them. */
    void completeLocalRequests() {
        if (completeInOrder()) {
            completions.wakeWaiters();
        }
    }

    public void onSuccess(long wrId) {
        slot(wrId).needsOwnCompletion = false;
        completedByDevice = Math.max(completedByDevice, wrId + 1);
        completeInOrder();
    }

    private boolean completeInOrder() {
        long before = completed;
        while (completed < posted
                && (slot(completed).doneLocally
                        || (completed < completedByDevice && !slot(completed).needsOwnCompletion))) {
            completeNext();
        }
        return completed > before;
    }

    private void completeNext() {
        Slot slot = slot(completed++);
        if (slot.signalled) {
            report(slot, Status.SUCCESS, slot.length);
        }
    }

    /** Handles an error completion, which implies that the unsignalled requests ahead of it have succeeded. */
    public QueuePairFault onError(long wrId, Status status, int vendorError) {
        while (completed < wrId && !slot(completed).signalled) {
            completeNext();
        }
        Slot slot = slot(wrId);
        boolean namesMemory = slot.opcode != Opcode.SEND && slot.opcode != Opcode.GRANT && slot.opcode != Opcode.REVOKE;
        String fact = namesMemory
                ? "It covered " + Failures.range(slot.length, slot.remoteAddress, slot.remoteKey) + "."
                : "It had " + Failures.bytes(slot.length) + ".";
        QueuePairFault fault = fault(wrId, status, QueuePairFault.causeOf(status, slot.opcode), fact);
        return new QueuePairFault(
                fault.failure().withVendorError(vendorError), fault.event(), wrId, QueuePairFault.NONE);
    }

    QueuePairFault fault(long wrId, Status status, Cause cause, String fact) {
        String summary = Failures.requestFailed(slot(wrId).opcode, slot(wrId).id, peerName.get());
        return new QueuePairFault(
                Failure.of(cause, summary, fact).withStatus(status),
                AsyncEvent.Kind.QP_FATAL,
                wrId,
                QueuePairFault.NONE);
    }

    /**
     * Completes every outstanding request: the one that failed with the given status, and the others as flushed.
     * Returns how many were flushed.
     */
    public int flush(long failedWrId, Status status) {
        int flushed = 0;
        while (completed < posted) {
            boolean failed = completed == failedWrId;
            report(slot(completed++), failed ? status : Status.WR_FLUSH_ERR, 0);
            flushed += failed ? 0 : 1;
        }
        return flushed;
    }

    private void report(Slot slot, Status status, long length) {
        if (!completions.hasOverrun()) {
            completions.add(owner, this, (int) (completed - reported)).set(slot.id, slot.opcode, status, length);
            reported = completed;
        }
    }

    @Override
    public void freeSlots(int count) {
        freed += count;
    }

    private Slot slot(long wrId) {
        return ring[(int) (wrId % ring.length)];
    }
}
