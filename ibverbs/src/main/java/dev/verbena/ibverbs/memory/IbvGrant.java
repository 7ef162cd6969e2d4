package dev.verbena.ibverbs.memory;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.RegionHandle;

/** What both kinds of grant share. The methods of the handle take the group's lock, and all others need it held. */
abstract class IbvGrant implements GrantHandle {
    private final QueuePairGrants grants;
    private boolean closed;

    IbvGrant(QueuePairGrants grants) {
        this.grants = grants;
    }

    @Override
    public final int nextKey(RegionHandle handle, long offset, long length, int rights) throws RdmaException {
        IbvMemoryRegion region = (IbvMemoryRegion) handle;
        try (var _ = grants.lock().hold()) {
            // A request that will fail or be flushed needs no key.
            boolean willFail = closed || grants.hasQueuePairFailed() || !region.isOpen();
            return willFail ? 0 : prepareKey(region, offset, length, rights);
        }
    }

    /** Returns the remote key that the grant will have once a request with these arguments has run. */
    abstract int prepareKey(IbvMemoryRegion region, long offset, long length, int rights) throws RdmaException;

    /** Makes sure that the device cannot reach the region through this grant. */
    abstract void revokeOn(IbvMemoryRegion region);

    /** Revokes the grant at once, and frees its native objects. */
    abstract void release();

    @Override
    public final void close() {
        try (var _ = grants.lock().hold()) {
            closed = true;
            release();
            grants.remove(this);
        }
    }
}
