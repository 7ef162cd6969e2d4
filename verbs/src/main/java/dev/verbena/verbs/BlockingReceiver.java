package dev.verbena.verbs;

import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The receive queue of a {@link Connection}. Its buffers are equal slots of one region, and each is reposted once its
 * message has been copied out.
 */
final class BlockingReceiver implements Poller.Handler {
    private final QueuePair queuePair;
    private final MemoryRegion slots;
    private final int slotCount;
    private final int slotBytes;
    private final ProgressLock lock = new ProgressLock();
    private final VirtualThreadQueue messageWaiters = new VirtualThreadQueue(lock);
    private final Poller poller;

    /** The length of the message in each slot. Receives complete in order, so the slots are a ring. */
    private final int[] lengths;

    private int oldest;
    private int unread;

    /** Why no more messages will come, once that is known. */
    private @Nullable Failure endReason;

    BlockingReceiver(QueuePair queuePair, CompletionQueue queue, MemoryRegion slots, ConnectionOptions options) {
        this.queuePair = queuePair;
        this.slots = slots;
        slotCount = options.receives();
        slotBytes = options.receiveBytes();
        lengths = new int[slotCount];
        poller = new Poller(lock, 1, this);
        poller.setQueue(queue);
        for (int slot = 0; slot < slotCount; slot++) {
            post(slot);
        }
    }

    byte[] receive(long timeout) throws RdmaException, InterruptedException {
        byte[] bytes = poll(timeout);
        if (bytes == null) {
            throw timedOut(timeout);
        }
        return bytes;
    }

    byte @Nullable [] poll(long timeout) throws RdmaException, InterruptedException {
        try (var _ = lock.hold()) {
            if (!awaitMessage(timeout)) {
                return null;
            }
            byte[] bytes = new byte[lengths[oldest]];
            take(MemorySegment.ofArray(bytes));
            return bytes;
        }
    }

    int receive(MemorySegment into, long timeout) throws RdmaException, InterruptedException {
        try (var _ = lock.hold()) {
            if (!awaitMessage(timeout)) {
                throw timedOut(timeout);
            }
            int length = lengths[oldest];
            Checks.range("into", 0, length, into.byteSize());
            take(into);
            return length;
        }
    }

    /** Returns false if no message has come when the time is up. */
    private boolean awaitMessage(long timeout) throws RdmaException, InterruptedException {
        if (slotCount == 0) {
            throw new IllegalStateException("The connection was made with no receives");
        }
        ConnectionFailures.checkInterrupt();
        long left = messageWaiters.enter(timeout);
        try {
            for (boolean first = true; unread == 0 && endReason == null && (first || left > 0); first = false) {
                left = poller.await(left);
            }
        } finally {
            messageWaiters.leave();
        }
        if (unread == 0 && endReason != null) {
            throw ConnectionFailures.failure(queuePair).orElse(endReason).toException();
        }
        return unread > 0;
    }

    @Override
    public void onCompletions(Completions completions) {
        while (completions.next()) {
            if (completions.succeeded()) {
                lengths[(int) completions.id()] = (int) completions.length();
                unread++;
            } else {
                endReason = completions.failure().orElseThrow();
            }
        }
    }

    @Override
    public void onQueueFailed(Failure failure) {
        endReason = failure;
    }

    private void take(MemorySegment into) throws RdmaException {
        int slot = oldest;
        try {
            MemorySegment.copy(slots.memory(), (long) slot * slotBytes, into, 0, lengths[slot]);
            oldest = slot + 1 == slotCount ? 0 : slot + 1;
            unread--;
            post(slot);
        } catch (IllegalStateException e) {
            throw ConnectionFailures.endedOrRethrow(queuePair, e);
        }
    }

    private void post(long slot) {
        if (!queuePair.postReceive(slot, slots, slot * slotBytes, slotBytes)) {
            throw new AssertionError("The receive queue is full with fewer than " + slotCount + " receives");
        }
    }

    private RdmaException timedOut(long timeout) {
        return ConnectionFailures.timedOut("No message came from %s", queuePair, timeout);
    }
}
