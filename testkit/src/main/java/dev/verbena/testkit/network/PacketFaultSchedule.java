package dev.verbena.testkit.network;

import dev.verbena.testkit.inject.OccurrenceSchedule;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Chooses the fault for each packet that one host sends, by its position or at random. Safe from any thread. */
public final class PacketFaultSchedule {
    private final ProgressLock lock = new ProgressLock();
    private final OccurrenceSchedule<PacketAction> packets = new OccurrenceSchedule<>("packet");
    private final Map<PacketAction, Double> probabilities = new EnumMap<>(PacketAction.class);
    private final Map<PacketAction, Long> injected = new EnumMap<>(PacketAction.class);
    private final SplittableRandom random;

    public PacketFaultSchedule(SplittableRandom random) {
        this.random = random;
    }

    public void schedule(int nth, PacketAction fault) {
        packets.schedule(nth, fault);
    }

    public void setProbability(PacketAction fault, double probability) {
        try (var _ = lock.hold()) {
            probabilities.put(fault, probability);
        }
    }

    public PacketAction nextPacket() {
        try (var _ = lock.hold()) {
            PacketAction fault = packets.next();
            for (Map.Entry<PacketAction, Double> probability : probabilities.entrySet()) {
                if (random.nextDouble() < probability.getValue() && fault == null) {
                    fault = probability.getKey();
                }
            }
            if (fault == null) {
                return PacketAction.DELIVER;
            }
            injected.merge(fault, 1L, Long::sum);
            return fault;
        }
    }

    public long timesInjected(PacketAction fault) {
        try (var _ = lock.hold()) {
            return injected.getOrDefault(fault, 0L);
        }
    }

    public List<String> pending() {
        return packets.pending();
    }
}
