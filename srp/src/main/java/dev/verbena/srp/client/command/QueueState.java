package dev.verbena.srp.client.command;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The part of a command queue that the session's threads share: the memory for its data buffers, the number of its
 * unfinished requests, and the completed requests that its owner has not collected yet.
 *
 * <p>Any thread that polls may complete a request of any queue, so it leaves the request here, under the session's
 * lock. This object can outlive its queue: after the queue closes, the memory is freed only when the last request has
 * finished, because until then the target can still access it by RDMA.
 */
public final class QueueState {
    private final MemorySegment memory;
    private final ArrayDeque<ScsiRequest> completed;

    /** Whether its requests verify the disks after a new login. Only such requests are sent until that is done. */
    private final boolean isProbeQueue;

    private int unfinished;
    private boolean closed;
    private final Arena arena = Arena.ofShared();
    private @Nullable MemoryRegion region;
    private @Nullable RemoteRegion remote;

    public QueueState(int depth, long bytes, boolean isProbeQueue) throws RdmaException {
        this.isProbeQueue = isProbeQueue;
        completed = new ArrayDeque<>(depth);
        try {
            memory = arena.allocate(bytes, 4096);
        } catch (OutOfMemoryError e) {
            arena.close();
            throw Failure.of(Cause.RESOURCE_LIMIT, "Allocating " + bytes + " bytes for a disk's queue failed")
                    .toException();
        }
    }

    /** Each login has a domain of its own, so the memory is registered anew after each. */
    @SuppressWarnings("ReferenceEquality")
    public MemoryRegion regionIn(ProtectionDomain domain, boolean standing) throws RdmaException {
        if (region == null || region.domain() != domain) {
            closeRegion();
            region = standing
                    ? domain.register(memory, Access.LOCAL_WRITE, Access.REMOTE_READ, Access.REMOTE_WRITE)
                    : domain.register(memory, Access.LOCAL_WRITE, Access.GRANT);
            remote = standing ? region.remote() : null;
        }
        return region;
    }

    /** The address and key of the standing registration, which are kept so that a command allocates nothing. */
    public RemoteRegion remote() {
        return requireNonNull(remote);
    }

    /** Leaves a region for the caller to close, so that the next command registers the memory under a new key. */
    public void disown(MemoryRegion retired) {
        if (retired.equals(region)) {
            region = null;
        }
    }

    private void closeRegion() {
        if (region != null) {
            region.close();
        }
    }

    public void free() {
        closeRegion();
        try {
            arena.close();
        } catch (IllegalStateException e) {
            System.getLogger(QueueState.class.getName())
                    .log(System.Logger.Level.WARNING, "A queue closed during I/O on its memory, which stays allocated");
        }
    }

    public MemorySegment memory() {
        return memory;
    }

    public boolean isProbeQueue() {
        return isProbeQueue;
    }

    public int unfinished() {
        return unfinished;
    }

    public boolean closed() {
        return closed;
    }

    public void onSubmitted() {
        unfinished++;
    }

    public void onCompleted(ScsiRequest request) {
        unfinished--;
        completed.add(request);
    }

    /** These requests were discarded before they reached the target, and will never complete. */
    public void onDropped(int requests) {
        unfinished -= requests;
    }

    public boolean hasCompleted() {
        return !completed.isEmpty();
    }

    public void drainCompletedTo(ArrayDeque<ScsiRequest> into) {
        for (ScsiRequest request = completed.poll(); request != null; request = completed.poll()) {
            into.add(request);
        }
    }

    public void markClosed() {
        closed = true;
    }
}
