package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.memory.IbvMemoryRegion;
import dev.verbena.ibverbs.memory.RegionUser;
import dev.verbena.ibverbs.memory.UsedRegions;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The regions that a queue's posted receives name, for a driver that {@linkplain DriverQuirks#copiesReceivesInPoll copies
 * small messages while it polls}. That copy would crash the JVM if the memory had been freed. No verb takes a receive
 * back, so closing its region fails every queue pair that could consume it, at once and not when the message comes.
 */
final class ReceiveRegions implements RegionUser {
    private final ProgressLock lock;
    private final int entries;
    private final boolean shared;
    private final Consumer<Failure> onFailure;
    private final @Nullable IbvMemoryRegion[] bySlot;
    private final UsedRegions used = new UsedRegions(this);
    private final Set<ReceiveConsumer> consumers = new LinkedHashSet<>();

    /**
     * Starts with no receives.
     *
     * @param lock the lock of the queue's slots, which also guards this
     * @param onFailure is told when a shared receive queue can no longer be used, and is null for any other
     */
    ReceiveRegions(ProgressLock lock, int depth, int entries, @Nullable Consumer<Failure> onFailure) {
        this.lock = lock;
        this.entries = entries;
        this.onFailure = onFailure == null ? _ -> {} : onFailure;
        shared = onFailure != null;
        bySlot = new IbvMemoryRegion[depth * entries];
    }

    /** Returns false, and notes nothing, if one of the receive's regions has been closed. */
    boolean onPosted(int slot, WorkRequest receive) {
        for (int entry = 0; entry < receive.entries; entry++) {
            IbvMemoryRegion region = (IbvMemoryRegion) receive.region(entry);
            if (!used.add(region)) {
                onCompleted(slot);
                return false;
            }
            bySlot[slot * entries + entry] = receive.length(entry) == 0 ? null : region;
        }
        return true;
    }

    void onCompleted(int slot) {
        Arrays.fill(bySlot, slot * entries, (slot + 1) * entries, null);
    }

    void attach(ReceiveConsumer consumer) {
        consumers.add(consumer);
    }

    void detach(ReceiveConsumer consumer) {
        consumers.remove(consumer);
    }

    void close() {
        used.clear();
    }

    @Override
    public void onRegionClosing(IbvMemoryRegion region) {
        List<ReceiveConsumer> all;
        try (var _ = lock.hold()) {
            used.remove(region);
            all = slotNaming(region) < 0 ? List.of() : List.copyOf(consumers);
        }
        all.forEach(ReceiveConsumer::settle);
        int slot = slotNaming(region);
        if (slot >= 0) {
            Failure failure = Failure.of(
                            Cause.BAD_LOCAL_BUFFER,
                            "A region was closed while a posted receive still named it",
                            "This adapter's library would write a small message there without checking the key.")
                    .withStatus(Status.LOC_PROT_ERR)
                    .withAdvice("Check that the queue pair, or the shared receive queue, is closed before the region.");
            onFailure.accept(failure);
            all.forEach(consumer -> consumer.failAndWait(
                    shared ? Fault.of(failure) : Fault.of(failure).blameReceive(slot)));
        }
    }

    private int slotNaming(IbvMemoryRegion region) {
        try (var _ = lock.hold()) {
            return Math.floorDiv(Arrays.asList(bySlot).indexOf(region), entries);
        }
    }
}
