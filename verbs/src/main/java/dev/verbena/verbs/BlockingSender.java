package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The send queue of a {@link Connection}. Each request's id is a ticket. Since requests complete in order, one thread
 * at a time can take completions for all.
 */
final class BlockingSender {
    static final int DEPTH = 16;

    /** The largest buffer that is kept between calls of {@link #sendCopy}. A longer message gets one of its own. */
    private static final int MAX_KEPT_COPY_BYTES = 128 * 1024;

    // A Read of no bytes touches no memory, but adapters want a key other than 0.
    private static final int ANY_KEY = 1;

    private final QueuePair queuePair;
    private final CompletionQueue queue;
    private final long timeout;
    private final long maxMessageBytes;

    private final ReentrantLock posting = new ReentrantLock();
    private final SendBatch batch;
    private long lastTicket;

    private boolean reaping;
    private final Completions completions = new Completions(DEPTH);
    private volatile long completed;
    private volatile long succeeded;

    private final ReentrantLock copying = new ReentrantLock();
    private volatile @Nullable MemoryRegion copy;
    private long copyTicket;

    /** A resource that a queued request still needs, although its caller has stopped waiting. */
    private record DeferredClose(long ticket, Lifetime resource) {}

    /** At most {@link #DEPTH}, since each has a request in the send queue. */
    private final Queue<DeferredClose> deferred = new ConcurrentLinkedQueue<>();

    BlockingSender(QueuePair queuePair, CompletionQueue queue, long timeout) {
        this.queuePair = queuePair;
        this.queue = queue;
        this.timeout = timeout;
        maxMessageBytes = queuePair.domain().device().info().limit(Limit.MESSAGE_BYTES);
        batch = queuePair.sendBatch(1);
    }

    /** A Send, or a Write or Read in as many messages as it takes. */
    void transfer(Opcode opcode, MemoryRegion region, long offset, long length, long remoteAddress, int remoteKey)
            throws RdmaException, InterruptedException {
        requireNonNull(region, "region");
        long done = 0;
        do {
            long piece = opcode == Opcode.SEND ? length : Math.min(length - done, maxMessageBytes);
            long deadline = System.nanoTime() + timeout;
            await(post(opcode, region, offset + done, piece, remoteAddress + done, remoteKey, deadline), deadline);
            done += piece;
        } while (done < length);
    }

    void readNothing() throws RdmaException, InterruptedException {
        long deadline = System.nanoTime() + timeout;
        await(post(Opcode.READ, null, 0, 0, 0, ANY_KEY, deadline), deadline);
    }

    void sendCopy(byte[] message) throws RdmaException, InterruptedException {
        long deadline = System.nanoTime() + timeout;
        acquire(copying, deadline);
        try {
            // An earlier call that gave up waiting may have left its request running.
            await(copyTicket, deadline);
            MemoryRegion region = copyOfAtLeast(message.length);
            MemorySegment.copy(message, 0, region.memory(), ValueLayout.JAVA_BYTE, 0, message.length);
            copyTicket = post(Opcode.SEND, region, 0, message.length, 0, 0, deadline);
            await(copyTicket, deadline);
        } catch (IllegalStateException e) {
            throw endedOr(e);
        } finally {
            MemoryRegion region = copy;
            if (region != null && region.length() > MAX_KEPT_COPY_BYTES) {
                closeAfter(copyTicket, region.lifetime);
                copy = null;
            }
            copying.unlock();
        }
    }

    private MemoryRegion copyOfAtLeast(int length) throws RdmaException {
        MemoryRegion current = copy;
        if (current != null && current.length() >= length) {
            return current;
        }
        // As a child of the open queue pair, so that closing the connection cannot miss the new region.
        return queuePair.lifetime.adopt(() -> {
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
        long deadline = System.nanoTime() + timeout;
        Grant grant = null;
        long ticket = 0;
        boolean granted = false;
        try {
            grant = queuePair.createGrant();
            acquire(posting, deadline);
            try {
                batch.grant(nextTicket(deadline), grant, region, offset, length, rights);
                ticket = ring();
            } finally {
                posting.unlock();
            }
            await(ticket, deadline);
            granted = true;
            return grant;
        } catch (IllegalStateException e) {
            throw endedOr(e);
        } finally {
            if (grant != null && !granted) {
                closeAfter(ticket, grant.lifetime);
            }
        }
    }

    /** Closing a grant or region that a queued request names would fail that request, and the connection with it. */
    private void closeAfter(long ticket, Lifetime resource) {
        deferred.add(new DeferredClose(ticket, resource));
        // A connection that another thread has closed completes nothing more.
        closeDeferred(queuePair.state() == QueuePair.State.CLOSED ? Long.MAX_VALUE : completed);
    }

    private void closeDeferred(long upToTicket) {
        if (deferred.isEmpty()) {
            return;
        }
        for (DeferredClose entry : deferred) {
            if (entry.ticket() <= upToTicket) {
                entry.resource().close();
                deferred.remove(entry);
            }
        }
    }

    private long post(
            Opcode opcode,
            @Nullable MemoryRegion region,
            long offset,
            long length,
            long remoteAddress,
            int remoteKey,
            long deadline)
            throws RdmaException, InterruptedException {
        acquire(posting, deadline);
        try {
            long ticket = nextTicket(deadline);
            switch (opcode) {
                case READ -> batch.read(ticket, remoteAddress, remoteKey);
                case WRITE -> batch.write(ticket, remoteAddress, remoteKey);
                default -> batch.send(ticket);
            }
            if (region != null && opcode == Opcode.READ) {
                batch.into(region, offset, length);
            } else if (region != null) {
                batch.from(region, offset, length);
            }
            return ring();
        } catch (IllegalStateException e) {
            throw endedOr(e);
        } finally {
            posting.unlock();
        }
    }

    /** Waits for room in the send queue. */
    private long nextTicket(long deadline) throws RdmaException, InterruptedException {
        await(lastTicket + 1 - DEPTH, deadline);
        batch.clear();
        return lastTicket + 1;
    }

    private long ring() {
        if (!batch.post()) {
            throw new AssertionError("The send queue is full with fewer than " + DEPTH + " requests");
        }
        return ++lastTicket;
    }

    private void await(long ticket, long deadline) throws RdmaException, InterruptedException {
        while (completed < ticket) {
            if (takeTurnToReap(ticket, deadline)) {
                try {
                    reap(deadline);
                } finally {
                    endTurn();
                }
            }
        }
        closeDeferred(completed);
        if (ticket > succeeded) {
            throw Waits.ended(queuePair);
        }
    }

    /** Returns false if another thread has taken the ticket's completion meanwhile. */
    private synchronized boolean takeTurnToReap(long ticket, long deadline) throws RdmaException, InterruptedException {
        while (reaping && completed < ticket) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                throw timedOut();
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        if (completed >= ticket) {
            return false;
        }
        reaping = true;
        return true;
    }

    private synchronized void endTurn() {
        reaping = false;
        notifyAll();
    }

    private void reap(long deadline) throws RdmaException, InterruptedException {
        if (Waits.await(queuePair, queue, completions, deadline) == 0) {
            throw timedOut();
        }
        while (completions.next()) {
            if (completions.succeeded()) {
                succeeded = completions.id();
            }
            completed = completions.id();
        }
    }

    private void acquire(ReentrantLock lock, long deadline) throws RdmaException, InterruptedException {
        if (!lock.tryLock(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
            throw timedOut();
        }
    }

    private RdmaException timedOut() {
        return Waits.timedOut("A request to %s did not complete", queuePair, timeout);
    }

    private RdmaException endedOr(IllegalStateException misuse) {
        return Waits.endedOr(queuePair, misuse);
    }

    void close() {
        MemoryRegion current = copy;
        if (current != null) {
            current.close();
        }
        closeDeferred(Long.MAX_VALUE);
    }
}
