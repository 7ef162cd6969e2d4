package dev.verbena.testkit;

import dev.verbena.testkit.inject.OccurrenceSchedule;
import dev.verbena.testkit.network.Node;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Chooses the fault for each packet that one host sends, by its position or at random. Safe from any thread. */
final class PacketFaultSchedule {
    private final ProgressLock lock = new ProgressLock();
    private final OccurrenceSchedule<PacketFault> packets = new OccurrenceSchedule<>("packet");
    private final Map<PacketFault, Double> probabilities = new EnumMap<>(PacketFault.class);
    private final Map<PacketFault, Long> injected = new EnumMap<>(PacketFault.class);
    private final SplittableRandom random;

    PacketFaultSchedule(SplittableRandom random) {
        this.random = random;
    }

    void schedule(int nth, PacketFault fault) {
        packets.schedule(nth, fault);
    }

    void setProbability(PacketFault fault, double probability) {
        try (var _ = lock.hold()) {
            probabilities.put(fault, probability);
        }
    }

    Node.Fate nextPacket() {
        try (var _ = lock.hold()) {
            PacketFault fault = packets.next();
            for (Map.Entry<PacketFault, Double> probability : probabilities.entrySet()) {
                if (random.nextDouble() < probability.getValue() && fault == null) {
                    fault = probability.getKey();
                }
            }
            if (fault == null) {
                return Node.Fate.ARRIVES;
            }
            injected.merge(fault, 1L, Long::sum);
            return fault.fate;
        }
    }

    long timesInjected(PacketFault fault) {
        try (var _ = lock.hold()) {
            return injected.getOrDefault(fault, 0L);
        }
    }

    List<String> pending() {
        return packets.pending();
    }
}
