package dev.verbena.soft.engine;

import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A grant: part of a region that one queue pair's peer may reach. Its key is 19 random bits, its slot, and a 1. */
final class Window implements GrantHandle {
    static final int MAX_PER_QUEUE_PAIR = 1 << 12;
    private static final int RANDOM_BITS = -2 * MAX_PER_QUEUE_PAIR;

    final int slot;
    private final SoftQueuePair queuePair;
    private int lastDrawn;
    boolean closed;

    /** Null while the window is shut. The other fields then still tell what it was. */
    @Nullable
    Region region;

    int key;
    long offset;
    long length;
    int rights;

    Window(SoftQueuePair queuePair, int slot) {
        this.queuePair = queuePair;
        this.slot = slot;
    }

    static boolean isWindowKey(int key) {
        return (key & 1) != 0;
    }

    static int slotOf(int key) {
        return (key & ~RANDOM_BITS) >>> 1;
    }

    @Override
    public int nextKey(RegionHandle region, long offset, long length, int rights) {
        int drawn;
        do {
            drawn = (queuePair.domain.device.keys.next() & RANDOM_BITS) | (slot << 1) | 1;
        } while (drawn == lastDrawn);
        lastDrawn = drawn;
        return drawn;
    }

    void open(WorkRequest request) {
        region = (Region) request.region(0);
        key = request.remoteKey;
        offset = request.offset(0);
        length = request.length(0);
        rights = request.rights;
    }

    void shut() {
        if (region != null) {
            queuePair.returnLentMemory();
            region = null;
        }
    }

    @Override
    public void close() {
        queuePair.group().run(() -> {
            shut();
            closed = true;
            queuePair.remoteAccess().remove(this);
        });
    }
}
