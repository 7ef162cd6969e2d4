package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The send queue of a {@link Connection}. Requests are numbered from 1, and a caller waits for its number to complete.
 * No lock is held during a wait.
 */
final class BlockingSender implements Poller.Handler {
    static final int DEPTH = 16;

    /** The largest buffer that is kept between calls of {@link #sendCopy}. A longer message gets one of its own. */
    private static final int MAX_KEPT_COPY_BYTES = 128 * 1024;

    // A zero-length Read touches no memory, but adapters need an rkey other than 0.
    private static final int ANY_KEY = 1;

    /** A resource that a queued request still needs. */
    private record DeferredClose(long request, Lifetime resource) {}

    private final QueuePair queuePair;
    private final long timeout;
    private final long maxMessageBytes;
    private final ProgressLock lock = new ProgressLock();
    private final VirtualThreadQueue roomWaiters = new VirtualThreadQueue(lock);
    private final Poller poller;
    private final SendBatch batch;
    private long posted;
    private long completed;
    private long succeeded;
    private @Nullable Failure queueFailure;
    private long copyRequest;

    // close() also reads the next two fields. It runs under the device's lock, and so cannot take this lock.
    private volatile @Nullable MemoryRegion copy;

    /** At most {@link #DEPTH}, since each has a request in the send queue. */
    private final Queue<DeferredClose> deferred = new ConcurrentLinkedQueue<>();

    BlockingSender(QueuePair queuePair, CompletionQueue queue, long timeout) {
        this.queuePair = queuePair;
        this.timeout = timeout;
        maxMessageBytes = queuePair.domain().device().info().limit(Limit.MESSAGE_BYTES);
        batch = queuePair.sendBatch(1);
        poller = new Poller(lock, DEPTH, this);
        poller.setQueue(queue);
    }

    /** Performs a Send, Write or Read. A Write or Read that is longer than the device's longest message is split. */
    void transfer(Opcode opcode, MemoryRegion region, long offset, long length, long remoteAddress, int remoteKey)
            throws RdmaException, InterruptedException {
        requireNonNull(region, "region");
        long done = 0;
        do {
            long piece = opcode == Opcode.SEND ? length : Math.min(length - done, maxMessageBytes);
            try (var _ = lock.hold()) {
                long left = awaitRoom(false);
                await(post(opcode, region, offset + done, piece, remoteAddress + done, remoteKey), left);
            }
            done += piece;
        } while (done < length);
    }

    void readZeroBytes() throws RdmaException, InterruptedException {
        try (var _ = lock.hold()) {
            long left = awaitRoom(false);
            await(post(Opcode.READ, null, 0, 0, 0, ANY_KEY), left);
        }
    }

    void sendCopy(byte[] message) throws RdmaException, InterruptedException {
        try (var _ = lock.hold()) {
            long left = awaitRoom(true);
            try {
                MemoryRegion region = copyOfAtLeast(message.length);
                MemorySegment.copy(message, 0, region.memory(), ValueLayout.JAVA_BYTE, 0, message.length);
                copyRequest = post(Opcode.SEND, region, 0, message.length, 0, 0);
            } catch (IllegalStateException e) {
                throw ConnectionFailures.endedOrRethrow(queuePair, e);
            } finally {
                MemoryRegion region = copy;
                if (region != null && region.length() > MAX_KEPT_COPY_BYTES) {
                    closeAfter(copyRequest, region.lifetime);
                    copy = null;
                }
            }
            await(copyRequest, left);
        }
    }

    private MemoryRegion copyOfAtLeast(int length) throws RdmaException {
        MemoryRegion current = copy;
        if (current != null && current.length() >= length) {
            return current;
        }
        // The queue pair cannot close meanwhile, so closing the connection cannot miss the new region.
        return queuePair.lifetime.createChild(() -> {
            long bytes = Math.max(length, Math.clamp(length + length / 2L, 1024, MAX_KEPT_COPY_BYTES));
            MemoryRegion larger = queuePair.domain().allocate(bytes);
            if (current != null) {
                current.close();
            }
            copy = larger;
            return larger;
        });
    }

    Grant grant(MemoryRegion region, long offset, long length, int rights) throws RdmaException, InterruptedException {
        try (var _ = lock.hold()) {
            long left = awaitRoom(false);
            Grant grant = null;
            long request = 0;
            boolean granted = false;
            try {
                grant = queuePair.createGrant();
                batch.clear();
                batch.grant(posted + 1, grant, region, offset, length, rights);
                request = ringDoorbell();
                await(request, left);
                granted = true;
                return grant;
            } catch (IllegalStateException e) {
                throw ConnectionFailures.endedOrRethrow(queuePair, e);
            } finally {
                if (grant != null && !granted) {
                    closeAfter(request, grant.lifetime);
                }
            }
        }
    }

    /** Closing a grant or region that a queued request names would fail that request, and the connection with it. */
    private void closeAfter(long request, Lifetime resource) {
        deferred.add(new DeferredClose(request, resource));
        // A connection that another thread has closed completes nothing more.
        closeDeferred(queuePair.state() == QueuePair.State.CLOSED ? Long.MAX_VALUE : completed);
    }

    private void closeDeferred(long upToRequest) {
        if (deferred.isEmpty()) {
            return;
        }
        for (Iterator<DeferredClose> entries = deferred.iterator(); entries.hasNext(); ) {
            DeferredClose entry = entries.next();
            if (entry.request() <= upToRequest) {
                entry.resource().close();
                entries.remove();
            }
        }
    }

    /** Waits for a slot in the send queue, and if asked for the copy buffer too. Returns the time that is left. */
    private long awaitRoom(boolean needsCopyBuffer) throws RdmaException, InterruptedException {
        ConnectionFailures.checkInterrupt();
        if (hasRoom(needsCopyBuffer)) {
            return timeout;
        }
        long left = roomWaiters.enter(timeout);
        try {
            // Other threads may post during each wait.
            while (!hasRoom(needsCopyBuffer)) {
                left = await(completed + 1, left);
            }
            return left;
        } finally {
            roomWaiters.leave();
        }
    }

    private boolean hasRoom(boolean needsCopyBuffer) {
        return posted - completed < DEPTH && (!needsCopyBuffer || completed >= copyRequest);
    }

    private long post(
            Opcode opcode, @Nullable MemoryRegion region, long offset, long length, long remoteAddress, int remoteKey)
            throws RdmaException {
        try {
            batch.clear();
            switch (opcode) {
                case READ -> batch.read(posted + 1, remoteAddress, remoteKey);
                case WRITE -> batch.write(posted + 1, remoteAddress, remoteKey);
                default -> batch.send(posted + 1);
            }
            if (region != null && opcode == Opcode.READ) {
                batch.into(region, offset, length);
            } else if (region != null) {
                batch.from(region, offset, length);
            }
            return ringDoorbell();
        } catch (IllegalStateException e) {
            throw ConnectionFailures.endedOrRethrow(queuePair, e);
        }
    }

    private long ringDoorbell() {
        if (!batch.post()) {
            throw new AssertionError("The send queue is full with fewer than " + DEPTH + " requests");
        }
        return ++posted;
    }

    /** Waits for a request to succeed, and returns the time that is left. */
    private long await(long request, long nanos) throws RdmaException, InterruptedException {
        long left = nanos;
        for (boolean first = true; completed < request; first = false) {
            if (queueFailure != null) {
                throw ConnectionFailures.failure(queuePair).orElse(queueFailure).toException();
            }
            if (left <= 0 && !first) {
                throw ConnectionFailures.timedOut("A request to %s did not complete", queuePair, timeout);
            }
            left = poller.await(left);
        }
        if (request > succeeded) {
            throw ConnectionFailures.ended(queuePair);
        }
        return left;
    }

    @Override
    public void onCompletions(Completions completions) {
        while (completions.next()) {
            if (completions.succeeded()) {
                succeeded = completions.id();
            }
            completed = completions.id();
        }
        closeDeferred(completed);
    }

    @Override
    public void onQueueFailed(Failure failure) {
        queueFailure = failure;
    }

    void close() {
        MemoryRegion current = copy;
        if (current != null) {
            current.close();
        }
        closeDeferred(Long.MAX_VALUE);
    }
}
