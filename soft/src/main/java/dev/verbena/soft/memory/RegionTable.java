package dev.verbena.soft.memory;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A device's regions by key. Any group reads it without a lock; the API makes one change at a time.
 *
 * <p>A key is random, and its low bits are its slot: keys are drawn until one finds a free slot. The lowest bit is
 * clear, since keys that have it set are {@link SoftMemoryWindow}s'.
 */
public final class RegionTable {
    public static final int MAX_REGIONS = 1 << 20;
    private static final int REMEMBERED = 256;

    private record Closed(int key, long address, long length) {}

    private final ProgressLock lock = new ProgressLock();
    private final RandomKeys keys;
    private final int groupCount;
    private final SoftMemoryRegion.Owner owner;
    private final ArrayDeque<Closed> recentlyClosed = new ArrayDeque<>();
    private volatile AtomicReferenceArray<@Nullable SoftMemoryRegion> slots = new AtomicReferenceArray<>(64);
    private int count;

    public RegionTable(RandomKeys keys, int groupCount, SoftMemoryRegion.Owner owner) {
        this.groupCount = groupCount;
        this.owner = owner;
        this.keys = keys;
    }

    public SoftMemoryRegion add(DomainHandle domain, MemorySegment memory, int rights) throws RdmaException {
        if (count == MAX_REGIONS) {
            throw DeviceLimits.reached("Registering a region", MAX_REGIONS + " regions");
        }
        if (2 * ++count > slots.length()) {
            grow();
        }
        int key;
        do {
            key = keys.next() & ~1;
        } while (key == 0 || slots.get(slotOf(key, slots)) != null);
        // Peers see a made-up address, which tells nothing of this process, but is aligned as the real one is.
        long address = (1L << 46) | (Integer.toUnsignedLong(keys.next()) << 12) | (memory.address() & 0xFFF);
        SoftMemoryRegion region = new SoftMemoryRegion(owner, groupCount, domain, memory, rights, key, address);
        slots.set(slotOf(key, slots), region);
        return region;
    }

    @Nullable
    SoftMemoryRegion find(int key) {
        AtomicReferenceArray<@Nullable SoftMemoryRegion> current = slots;
        SoftMemoryRegion region = current.get(slotOf(key, current));
        return region != null && region.key == key ? region : null;
    }

    public void remove(SoftMemoryRegion region) {
        try (var _ = lock.hold()) {
            if (recentlyClosed.size() == REMEMBERED) {
                recentlyClosed.removeFirst();
            }
            recentlyClosed.addLast(new Closed(region.key, region.address, region.length));
            slots.set(slotOf(region.key, slots), null);
            count--;
        }
    }

    /** Says what became of a key that {@link #find} does not know. */
    String explainMissing(int key) {
        try (var _ = lock.hold()) {
            return recentlyClosed.stream()
                    .filter(closed -> closed.key() == key)
                    .findFirst()
                    .map(closed ->
                            "The region of " + Failures.range(closed.length(), closed.address(), key) + " was closed.")
                    .orElse("No open region has that key.");
        }
    }

    private void grow() {
        AtomicReferenceArray<@Nullable SoftMemoryRegion> larger = new AtomicReferenceArray<>(2 * slots.length());
        for (int slot = 0; slot < slots.length(); slot++) {
            SoftMemoryRegion region = slots.get(slot);
            if (region != null) {
                larger.set(slotOf(region.key, larger), region);
            }
        }
        slots = larger;
    }

    private static int slotOf(int key, AtomicReferenceArray<@Nullable SoftMemoryRegion> slots) {
        return (key >>> 1) & (slots.length() - 1);
    }
}
