package dev.verbena.ibverbs;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.Rights;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A grant on a device with no memory windows: a registration of its own. The key is needed while the batch is built, so
 * that is when the memory is registered.
 */
final class RegistrationGrant extends AdapterGrant {
    private record Registration(long mr, int key, AdapterRegion region) {
        void release() {
            Library.VERBS.call("ibv_dereg_mr", mr);
        }
    }

    private final ArrayDeque<Registration> prepared = new ArrayDeque<>();
    private @Nullable Registration open;

    RegistrationGrant(AdapterQueuePair queuePair) {
        super(queuePair);
    }

    @Override
    int prepare(AdapterRegion region, long offset, long length, int rights) throws RdmaException {
        // More than fit in a batch are from batches that were never posted.
        if (prepared.size() == queuePair.options.sendDepth()) {
            prepared.removeFirst().release();
        }
        int local = (rights & Rights.REMOTE_WRITE) != 0 ? Rights.LOCAL_WRITE : 0;
        long mr = queuePair.domain.register(region.address + offset, length, rights | local, region.memory.isMapped());
        prepared.addLast(new Registration(mr, Verbs.Mr.RKEY.getInt(mr), region));
        return prepared.getLast().key();
    }

    boolean isOpen() {
        return open != null;
    }

    /** Returns false if the registration has been released since the request was built. */
    boolean open(int key) {
        while (!prepared.isEmpty() && prepared.getFirst().key() != key) {
            prepared.removeFirst().release();
        }
        open = prepared.pollFirst();
        return open != null;
    }

    void revoke() {
        if (open != null) {
            open.release();
            open = null;
        }
    }

    @Override
    void withdraw(AdapterRegion region) {
        if (open != null && open.region().equals(region)) {
            revoke();
        }
        List<Registration> stale =
                prepared.stream().filter(each -> each.region().equals(region)).toList();
        prepared.removeAll(stale);
        stale.forEach(Registration::release);
    }

    @Override
    void release() {
        revoke();
        prepared.forEach(Registration::release);
        prepared.clear();
    }
}
