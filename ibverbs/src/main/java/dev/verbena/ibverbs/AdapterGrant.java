package dev.verbena.ibverbs;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.RegionHandle;

/** A grant. All but its API methods are called under its queue pair's lock. */
abstract class AdapterGrant implements GrantHandle {
    final AdapterQueuePair queuePair;
    private boolean closed;

    AdapterGrant(AdapterQueuePair queuePair) {
        this.queuePair = queuePair;
    }

    @Override
    public final int nextKey(RegionHandle region, long offset, long length, int rights) throws RdmaException {
        synchronized (queuePair.group) {
            // Such a request can only fail or be flushed, and needs no key.
            boolean futile = closed || queuePair.failure() != null || !((AdapterRegion) region).isOpen();
            return futile ? 0 : prepare((AdapterRegion) region, offset, length, rights);
        }
    }

    abstract int prepare(AdapterRegion region, long offset, long length, int rights) throws RdmaException;

    /** Makes sure that the device cannot reach the region through this grant. */
    abstract void withdraw(AdapterRegion region);

    /** Revokes at once, and frees all that is native. */
    abstract void release();

    @Override
    public final void close() {
        synchronized (queuePair.group) {
            closed = true;
            release();
            queuePair.grants.remove(this);
        }
    }
}
