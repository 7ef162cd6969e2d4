package dev.verbena.uverbs.fault;

import dev.verbena.soft.ib.IbPacketFilter;
import dev.verbena.testkit.network.PacketAction;
import dev.verbena.testkit.network.PacketFaultSchedule;
import java.util.SplittableRandom;

/** Loses packets at random, and delays the rest. Each direction has its own random numbers, which the seed fixes. */
final class PacketFaults implements IbPacketFilter {
    private final PacketFaultSchedule sent;
    private final PacketFaultSchedule received;
    private final long delay;
    private long delayed;

    PacketFaults(FaultPlan plan, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        sent = new PacketFaultSchedule(random.split());
        received = new PacketFaultSchedule(random.split());
        sent.setProbability(PacketAction.DROP, plan.loss());
        received.setProbability(PacketAction.DROP, plan.loss());
        delay = plan.delay().toNanos();
    }

    @Override
    public long onPacket(boolean outgoing) {
        if ((outgoing ? sent : received).nextPacket() == PacketAction.DROP) {
            return DROP;
        }
        delayed += delay == PASS ? 0 : 1;
        return delay;
    }

    long lost() {
        return sent.timesInjected(PacketAction.DROP) + received.timesInjected(PacketAction.DROP);
    }

    long delayed() {
        return delayed;
    }
}
