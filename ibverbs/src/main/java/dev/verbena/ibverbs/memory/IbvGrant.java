package dev.verbena.ibverbs.memory;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.RegionHandle;

/** What both kinds of grant share. The handle's methods take the group's lock, and the others need it unless they say so. */
abstract class IbvGrant implements GrantHandle {
    final QueuePairGrants grants;
    private boolean closed;

    IbvGrant(QueuePairGrants grants) {
        this.grants = grants;
    }

    /** Returns 0 for a request that will fail or be flushed, which needs no key. */
    @Override
    public final int nextKey(RegionHandle handle, long offset, long length, int rights) throws RdmaException {
        IbvMemoryRegion region = (IbvMemoryRegion) handle;
        try (var _ = grants.groupLock().hold()) {
            if (!needsDriver()) {
                return canOpen(region) ? prepareKey(region, 0) : 0;
            }
        }
        try (var _ = grants.driverLock().hold()) {
            try (var _ = grants.groupLock().hold()) {
                if (!canOpen(region)) {
                    return 0;
                }
            }
            long created = createNative(region, offset, length, rights);
            try (var _ = grants.groupLock().hold()) {
                return prepareKey(region, created);
            } finally {
                grants.freePending();
            }
        }
    }

    private boolean canOpen(IbvMemoryRegion region) {
        return !closed && grants.canGrant(region);
    }

    /** Whether the next key needs a new window or registration. */
    abstract boolean needsDriver();

    /** Creates that, and returns its address. The group's lock is not held. */
    abstract long createNative(IbvMemoryRegion region, long offset, long length, int rights) throws RdmaException;

    /**
     * Returns the remote key that the grant will have once its request has run.
     *
     * @param created what {@link #createNative} returned, or 0 if it was not needed
     */
    abstract int prepareKey(IbvMemoryRegion region, long created);

    /** Gives up whatever lets the device reach the region through this grant. */
    abstract void revokeOn(IbvMemoryRegion region);

    /** Gives up all of the grant's native objects. */
    abstract void release();

    @Override
    public final void close() {
        grants.change(() -> {
            closed = true;
            release();
            grants.remove(this);
        });
    }
}
