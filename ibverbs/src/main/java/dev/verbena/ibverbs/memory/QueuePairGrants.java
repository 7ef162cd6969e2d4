package dev.verbena.ibverbs.memory;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;

/**
 * The grants of one queue pair. The group's lock guards their state, but their windows and regions are created and freed
 * outside it, under a lock of their own that comes first. Whoever has taken that lock knows that no such call is under way.
 */
public final class QueuePairGrants implements RegionUser {
    private final ProgressLock driverLock = new ProgressLock();
    private final ProgressLock groupLock;
    private final NativeProtectionDomain domain;
    private final int sendDepth;
    private final BooleanSupplier queuePairFailed;
    private final LongPredicate sendCompleted;
    private final Set<IbvGrant> grants = new LinkedHashSet<>();
    private final BoundWindowTable boundWindows = new BoundWindowTable();
    private final UsedRegions regions = new UsedRegions(this);

    /** The calls that free what the grants have given up. */
    private List<Runnable> pendingFrees = new ArrayList<>(0);

    /**
     * Starts with no grants.
     *
     * @param sendCompleted tells whether the send request with a {@code wr_id} has completed
     */
    public QueuePairGrants(
            ProgressLock groupLock,
            NativeProtectionDomain domain,
            int sendDepth,
            BooleanSupplier queuePairFailed,
            LongPredicate sendCompleted) {
        this.groupLock = groupLock;
        this.domain = domain;
        this.sendDepth = sendDepth;
        this.queuePairFailed = queuePairFailed;
        this.sendCompleted = sendCompleted;
    }

    // The group's lock must not be held for these.

    public GrantHandle create() throws RdmaException {
        IbvGrant grant = domain.hasMemoryWindows()
                ? new MemoryWindowGrant(this, domain, boundWindows, sendCompleted)
                : new MemoryRegionGrant(this, domain, sendDepth);
        change(() -> grants.add(grant));
        return grant;
    }

    @Override
    public void onRegionClosing(IbvMemoryRegion region) {
        change(() -> {
            regions.remove(region);
            grants.forEach(grant -> grant.revokeOn(region));
        });
    }

    /** Revokes every grant at once, and frees its native objects. */
    public void releaseAll() {
        // The regions are told last, so that one which closes meanwhile waits for the frees.
        try (var _ = driverLock.hold()) {
            change(() -> grants.forEach(IbvGrant::release));
            change(regions::clear);
        }
    }

    /** Runs the action under the group's lock. Then it frees whatever the grants have given up. */
    public void change(Runnable action) {
        try (var _ = driverLock.hold()) {
            List<Runnable> frees;
            try (var _ = groupLock.hold()) {
                action.run();
                frees = pendingFrees;
                pendingFrees = new ArrayList<>(0);
            }
            frees.forEach(Runnable::run);
        }
    }

    public void freePending() {
        change(() -> {});
    }

    ProgressLock driverLock() {
        return driverLock;
    }

    ProgressLock groupLock() {
        return groupLock;
    }

    // The group's lock must be held for these.

    /** Notes that the peer has invalidated a key, by a Send with Invalidate. */
    public void onRemoteInvalidation(int rkey) {
        boundWindows.remove(rkey);
    }

    void freeLater(Runnable free) {
        pendingFrees.add(free);
    }

    /** Whether a grant on the region can be opened. If so, the region will call {@link #onRegionClosing}. */
    boolean canGrant(IbvMemoryRegion region) {
        return !queuePairFailed.getAsBoolean() && regions.add(region);
    }

    void remove(IbvGrant grant) {
        grants.remove(grant);
    }
}
