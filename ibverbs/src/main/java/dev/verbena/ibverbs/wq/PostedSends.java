package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.SendQueueSlots;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * A copy of each request in a send queue, as the application posted it. It completes them in order, makes no native
 * call, and is guarded by the group's lock.
 *
 * <p>Requests are numbered from 0, and that number is the {@code wr_id} that the device sees. An error completion has
 * no valid opcode or length, so these come from the copy, and so do flushed completions.
 */
public final class PostedSends {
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
    private final int maxReads;
    private final Slot[] ring;
    private final SendQueueSlots slots;
    private final SendQueueSlots.FlushReporter flushReporter = (wrId, status) -> report(slot(wrId), status, 0);

    /** One more than the highest {@code wr_id} for which the device has given a successful completion. */
    private long completedByDevice;

    public PostedSends(
            QueuePair owner,
            int depth,
            IbvCompletionQueue completions,
            DriverQuirks quirks,
            Supplier<String> peerName) {
        this.owner = owner;
        this.completions = completions;
        completesAheadOfReads = quirks.completesAheadOfReads();
        maxReads = quirks.maxPostedReads();
        this.peerName = peerName;
        slots = new SendQueueSlots(depth);
        ring = new Slot[depth];
        Arrays.setAll(ring, _ -> new Slot());
    }

    public boolean hasRoomFor(WorkList requests) {
        return requests.size() <= slots.room() && (maxReads >= ring.length || hasRoomForReads(requests));
    }

    private boolean hasRoomForReads(WorkList requests) {
        int posted = 0;
        for (long wrId = slots.completed(); wrId < slots.posted(); wrId++) {
            posted += slot(wrId).opcode == Opcode.READ ? 1 : 0;
        }
        int wanted = 0;
        for (int index = 0; index < requests.size(); index++) {
            wanted += requests.get(index).opcode == Opcode.READ ? 1 : 0;
        }
        // A batch that could never fit is left for the driver to refuse.
        return posted + wanted <= maxReads || wanted > maxReads;
    }

    public boolean hasCompleted(long wrId) {
        return wrId < slots.completed();
    }

    public boolean isIdle() {
        return slots.completed() == slots.posted();
    }

    /** Gives each request a slot, and returns the {@code wr_id} of the first. */
    public long record(WorkList requests) {
        long first = slots.posted();
        for (int index = 0; index < requests.size(); index++) {
            WorkRequest request = requests.get(index);
            Slot slot = slot(slots.post());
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
        long before = slots.completed();
        while (!isIdle() && hasSucceeded(slots.completed())) {
            completeNext();
        }
        return slots.completed() > before;
    }

    private boolean hasSucceeded(long wrId) {
        Slot slot = slot(wrId);
        return slot.doneLocally || (wrId < completedByDevice && !slot.needsOwnCompletion);
    }

    private void completeNext() {
        Slot slot = slot(slots.complete());
        if (slot.signalled) {
            report(slot, Status.SUCCESS, slot.length);
        }
    }

    /** Handles an error completion, which implies that the unsignalled requests ahead of it have succeeded. */
    public Fault onError(long wrId, Status status, int vendorError) {
        while (slots.completed() < wrId && !slot(slots.completed()).signalled) {
            completeNext();
        }
        Slot slot = slot(wrId);
        boolean namesMemory = slot.opcode != Opcode.SEND && slot.opcode != Opcode.GRANT && slot.opcode != Opcode.REVOKE;
        String fact = namesMemory
                ? "It covered " + Failures.range(slot.length, slot.remoteAddress, slot.remoteKey) + "."
                : "It had " + Failures.bytes(slot.length) + ".";
        Failure failure = failure(slot, status, IbvFaults.causeOf(status, slot.opcode), fact);
        return Fault.of(failure.withVendorError(vendorError)).blameRequest(wrId);
    }

    Fault fault(long wrId, Status status, Cause cause, String fact) {
        return Fault.of(failure(slot(wrId), status, cause, fact)).blameRequest(wrId);
    }

    private Failure failure(Slot slot, Status status, Cause cause, String fact) {
        return Failure.of(cause, Failures.requestFailed(slot.opcode, slot.id, peerName.get()), fact)
                .withStatus(status);
    }

    /**
     * Completes every outstanding request: the one that failed with the given status, and the others as flushed.
     * Returns how many were flushed.
     */
    public int flush(long failedWrId, Status status) {
        return slots.flush(failedWrId, status, flushReporter);
    }

    private void report(Slot slot, Status status, long length) {
        completions.add(owner, slots, slots.report()).set(slot.id, slot.opcode, status, length);
    }

    private Slot slot(long wrId) {
        return ring[(int) (wrId % ring.length)];
    }
}
