package dev.verbena.srp.client.channel;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.MemoryRegion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The standing registrations whose key was given out with a command that was then aborted. A target that goes on with such
 * a command must not reach a buffer that has been reused. So new commands get a new key, the old region is closed once no
 * command in flight needs it, and the aborted command is held until then. The session's lock guards it.
 */
final class RetiredRegions {
    private final List<RequestSlot> slots;
    private final Map<RequestSlot, MemoryRegion> byAbortedSlot = new HashMap<>();

    RetiredRegions(List<RequestSlot> slots) {
        this.slots = slots;
    }

    void onAborted(RequestSlot slot) {
        MemoryRegion region = slot.region();
        if (region != null) {
            requireNonNull(slot.request()).queueState().disown(region);
            byAbortedSlot.put(slot, region);
        }
    }

    /** Whether the target can still reach the buffer of the slot's aborted command. */
    boolean holds(RequestSlot slot) {
        return !byAbortedSlot.isEmpty() && byAbortedSlot.containsKey(slot);
    }

    /** Takes the ID of the last work request that has completed. */
    void closeUnused(long completedWrId) {
        if (!byAbortedSlot.isEmpty()) {
            close(byAbortedSlot.values().stream()
                    .distinct()
                    .filter(region -> !isInUse(region, completedWrId))
                    .toList());
        }
    }

    /** A Send with immediate data reads the region until it completes, even if its command has been answered. */
    private boolean isInUse(MemoryRegion region, long completedWrId) {
        return slots.stream()
                .anyMatch(slot ->
                        region.equals(slot.region()) && (slot.awaitsResponse() || slot.lastWrId() > completedWrId));
    }

    /** Call once the queue pair is closed. */
    void closeAll() {
        close(List.copyOf(byAbortedSlot.values()));
    }

    private void close(List<MemoryRegion> regions) {
        regions.forEach(MemoryRegion::close);
        byAbortedSlot.values().removeAll(regions);
    }
}
