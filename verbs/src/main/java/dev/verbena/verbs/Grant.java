package dev.verbena.verbs;

import dev.verbena.verbs.spi.GrantHandle;

/**
 * A memory window of type 2, which gives the peer of one queue pair access to part of a region. C name: {@code ibv_mw}.
 *
 * <p>A grant is made once and used many times: {@link SendBatch#grant} binds it under a new rkey, and
 * {@link SendBatch#revoke} or the peer's {@link SendBatch#sendInvalidating} invalidates it. The getters return the
 * values of the latest {@code grant} call even before it is posted, so that a Send in the same batch can carry them.
 * Like a batch, a grant is for one thread at a time.
 */
public final class Grant implements AutoCloseable {
    final GrantHandle handle;
    final QueuePair queuePair;
    final Lifetime lifetime;
    private long address;
    private int key;
    private long length;

    Grant(QueuePair queuePair) throws RdmaException {
        this.queuePair = queuePair;
        handle = queuePair.handle.createGrant();
        lifetime = new Lifetime(Lifetime.Kind.GRANT, handle::close, queuePair.lifetime);
    }

    void aim(MemoryRegion region, long offset, long length, int rights) throws RdmaException {
        this.key = handle.nextKey(region.handle, offset, length, rights);
        this.address = region.handle.remoteAddress() + offset;
        this.length = length;
    }

    public long address() {
        return address;
    }

    public int key() {
        return key;
    }

    public long length() {
        return length;
    }

    public RemoteRegion remote() {
        return new RemoteRegion(address, key, length);
    }

    /** Revokes the grant at once, and frees it. C name: {@code ibv_dealloc_mw}. */
    @Override
    public void close() {
        lifetime.close();
    }
}
