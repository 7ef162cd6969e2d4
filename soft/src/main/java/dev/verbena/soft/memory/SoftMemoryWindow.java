package dev.verbena.soft.memory;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.WorkRequest;
import org.jspecify.annotations.Nullable;

/**
 * A type 2 memory window, which the API calls a grant: part of a region that one queue pair's peer may reach. Its key
 * is 19 random bits, its slot, and a 1.
 */
public final class SoftMemoryWindow implements GrantHandle {
    public static final int MAX_PER_QUEUE_PAIR = 1 << 12;
    private static final int RANDOM_BITS = -2 * MAX_PER_QUEUE_PAIR;

    private final int slot;
    private final RemoteAccess access;
    private final RandomKeys keys;
    private final ProgressGroup group;
    private int lastDrawn;
    private boolean closed;

    /** Null while the window is not bound. The other fields then describe its last binding. */
    private @Nullable SoftMemoryRegion region;

    private int key;
    private long offset;
    private long length;
    private int rights;

    SoftMemoryWindow(RemoteAccess access, RandomKeys keys, ProgressGroup group, int slot) {
        this.access = access;
        this.keys = keys;
        this.group = group;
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
            drawn = (keys.next() & RANDOM_BITS) | (slot << 1) | 1;
        } while (drawn == lastDrawn);
        lastDrawn = drawn;
        return drawn;
    }

    public void bind(WorkRequest request) {
        region = (SoftMemoryRegion) request.region(0);
        key = request.remoteKey;
        offset = request.offset(0);
        length = request.length(0);
        rights = request.rights;
    }

    public void invalidate() {
        if (region != null) {
            access.returnLentMemory();
            region = null;
        }
    }

    @Override
    public void close() {
        group.run(() -> {
            invalidate();
            closed = true;
            access.remove(this);
        });
    }

    public boolean isClosed() {
        return closed;
    }

    public boolean isBound() {
        return region != null;
    }

    @Nullable
    SoftMemoryRegion region() {
        return region;
    }

    int slot() {
        return slot;
    }

    int key() {
        return key;
    }

    long offset() {
        return offset;
    }

    long length() {
        return length;
    }

    int rights() {
        return rights;
    }
}
