package dev.verbena.ibverbs.memory;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;

/** The grants of one queue pair. All of it is guarded by the lock of the queue pair's group. */
public final class QueuePairGrants {
    private final ProgressLock lock;
    private final NativeProtectionDomain domain;
    private final int sendDepth;
    private final BooleanSupplier queuePairFailed;
    private final LongPredicate sendCompleted;
    private final Set<IbvGrant> grants = new LinkedHashSet<>();
    private final BoundWindowTable boundWindows = new BoundWindowTable();

    /**
     * Starts with no grants.
     *
     * @param sendCompleted tells whether the send request with a {@code wr_id} has completed
     */
    public QueuePairGrants(
            ProgressLock lock,
            NativeProtectionDomain domain,
            int sendDepth,
            BooleanSupplier queuePairFailed,
            LongPredicate sendCompleted) {
        this.lock = lock;
        this.domain = domain;
        this.sendDepth = sendDepth;
        this.queuePairFailed = queuePairFailed;
        this.sendCompleted = sendCompleted;
    }

    public GrantHandle create() throws RdmaException {
        IbvGrant grant = domain.hasMemoryWindows()
                ? new MemoryWindowGrant(this, domain, boundWindows, sendCompleted)
                : new MemoryRegionGrant(this, domain, sendDepth);
        grants.add(grant);
        return grant;
    }

    /** Notes that the peer has invalidated a key, by a Send with Invalidate. */
    public void onRemoteInvalidation(int rkey) {
        boundWindows.remove(rkey);
    }

    /** Revokes every grant on a region that is about to be deregistered. */
    public void revokeOn(IbvMemoryRegion region) {
        grants.forEach(grant -> grant.revokeOn(region));
    }

    /** Revokes every grant at once, and frees its native objects. */
    public void releaseAll() {
        grants.forEach(IbvGrant::release);
    }

    ProgressLock lock() {
        return lock;
    }

    boolean hasQueuePairFailed() {
        return queuePairFailed.getAsBoolean();
    }

    void remove(IbvGrant grant) {
        grants.remove(grant);
    }
}
