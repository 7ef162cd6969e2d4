package dev.verbena.uverbs.fault;

import dev.verbena.testkit.network.PacketAction;
import dev.verbena.testkit.network.PacketFaultSchedule;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** One direction of a link that loses some packets, and delays the rest by a fixed time. */
final class LossyLink {
    /** As in a switch, a packet that finds the queue full is lost. */
    static final int MAX_PACKETS = 16_384;

    record Packet(byte[] bytes, InetSocketAddress peer, long dueAt) {}

    private final PacketFaultSchedule schedule;
    private final long delay;
    private final Queue<Packet> queue = new ArrayDeque<>();
    private boolean up = true;
    private long lost;
    private long delayed;

    LossyLink(FaultPlan plan, SplittableRandom random) {
        schedule = new PacketFaultSchedule(random);
        schedule.setProbability(PacketAction.DROP, plan.loss());
        delay = plan.delay().toNanos();
    }

    void offer(ByteBuffer datagram, InetSocketAddress peer, long now) {
        if (!up || schedule.nextPacket() == PacketAction.DROP || queue.size() == MAX_PACKETS) {
            lost++;
            return;
        }
        byte[] bytes = new byte[datagram.remaining()];
        datagram.get(bytes);
        queue.add(new Packet(bytes, peer, now + delay));
        delayed += delay > 0 ? 1 : 0;
    }

    @Nullable
    Packet pollDue(long now) {
        return !queue.isEmpty() && nextDueAt() <= now ? queue.remove() : null;
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    /** It must not be empty. */
    long nextDueAt() {
        return queue.element().dueAt();
    }

    /** The packets that are on their way when it goes down are lost too. */
    void setUp(boolean up) {
        this.up = up;
        if (!up) {
            lost += queue.size();
            queue.clear();
        }
    }

    long lost() {
        return lost;
    }

    long delayed() {
        return delayed;
    }
}
