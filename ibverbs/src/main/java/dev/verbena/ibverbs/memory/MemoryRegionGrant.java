package dev.verbena.ibverbs.memory;

import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.AccessFlags;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A grant on a device with no memory windows. Each opening registers the range as a memory region of its own. The
 * remote key is needed while the batch is built, so the memory is registered then, before the request is posted.
 */
public final class MemoryRegionGrant extends IbvGrant {
    private record Registration(long mr, int key, IbvMemoryRegion region) {}

    private final NativeProtectionDomain domain;
    private final int sendDepth;
    private final ArrayDeque<Registration> prepared = new ArrayDeque<>();
    private @Nullable Registration open;

    MemoryRegionGrant(QueuePairGrants grants, NativeProtectionDomain domain, int sendDepth) {
        super(grants);
        this.domain = domain;
        this.sendDepth = sendDepth;
    }

    @Override
    boolean needsDriver() {
        return true;
    }

    @Override
    long createNative(IbvMemoryRegion region, long offset, long length, int rights) throws RdmaException {
        int local = (rights & AccessFlags.REMOTE_WRITE) != 0 ? AccessFlags.LOCAL_WRITE : 0;
        return domain.registerMemory(region.address() + offset, length, rights | local, region.isMappedFile());
    }

    @Override
    int prepareKey(IbvMemoryRegion region, long mr) {
        // A batch holds at most sendDepth requests, so any older registration is from a batch that was never posted.
        if (prepared.size() == sendDepth) {
            deregister(prepared.removeFirst());
        }
        prepared.addLast(new Registration(mr, Verbs.Mr.RKEY.getInt(mr), region));
        return prepared.getLast().key();
    }

    private void deregister(Registration registration) {
        grants.freeLater(() -> NativeLibrary.IBVERBS.call("ibv_dereg_mr", registration.mr()));
    }

    public boolean isOpen() {
        return open != null;
    }

    /** Opens the grant with a prepared key. Returns false if its registration has been released meanwhile. */
    public boolean open(int key) {
        while (!prepared.isEmpty() && prepared.getFirst().key() != key) {
            deregister(prepared.removeFirst());
        }
        open = prepared.pollFirst();
        return open != null;
    }

    public void revoke() {
        if (open != null) {
            deregister(open);
            open = null;
        }
    }

    @Override
    void revokeOn(IbvMemoryRegion region) {
        if (open != null && open.region().equals(region)) {
            revoke();
        }
        List<Registration> stale =
                prepared.stream().filter(each -> each.region().equals(region)).toList();
        prepared.removeAll(stale);
        stale.forEach(this::deregister);
    }

    @Override
    void release() {
        revoke();
        prepared.forEach(this::deregister);
        prepared.clear();
    }
}
