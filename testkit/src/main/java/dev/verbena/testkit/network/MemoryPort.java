package dev.verbena.testkit.network;

import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.soft.net.UnbatchedPort;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A UDP port in memory. Its state is guarded by the network's lock. */
final class MemoryPort extends UnbatchedPort {
    private static final int MAX_WAITING = 4096;
    private static final int IP_AND_UDP_HEADER_BYTES = 28;

    private record Datagram(ByteBuffer bytes, InetSocketAddress source, long dueAt, long order) {}

    private final Node node;
    private final MemoryNetwork network;
    private final InetSocketAddress address;
    private final Queue<Datagram> waiting =
            new PriorityQueue<>(Comparator.comparingLong(Datagram::dueAt).thenComparingLong(Datagram::order));
    private final List<GroupWatch> watches = new ArrayList<>();
    private long arrivals;

    MemoryPort(Node node, InetSocketAddress address) {
        this.node = node;
        this.address = address;
        network = node.network();
        try (var _ = network.hold()) {
            network.addPort(this);
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    /** That of a stock Linux, so that the send window is the same on every host. */
    @Override
    public int receiveBufferBytes() {
        return 208 * 1024;
    }

    @Override
    public int interfaceMtu() {
        return MemoryNetwork.MTU;
    }

    /** Sends nothing, so that a probe does not use up a fault that a test scheduled for its next packet. */
    @Override
    public boolean probe(ByteBuffer datagram, InetSocketAddress to) {
        return IP_AND_UDP_HEADER_BYTES + datagram.remaining() <= MemoryNetwork.MTU;
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) {
        byte[] bytes = new byte[datagram.remaining()];
        datagram.get(bytes);
        try (var _ = network.hold()) {
            MemoryPort port = network.portAt(to);
            if (port == null || !node.isUp() || !port.node.isUp()) {
                return true;
            }
            PacketAction action = node.owner().nextPacket();
            long now = network.now();
            if (action == PacketAction.DELAY) {
                node.delayPackets(Node.DELAY_NANOS);
            } else if (action == PacketAction.CORRUPT) {
                Node.corrupt(bytes);
            }
            long dueAt = Math.max(now, node.delayedUntil()) + (action == PacketAction.REORDER ? Node.REORDER_NANOS : 0);
            for (int copies = action == PacketAction.DROP ? 0 : action == PacketAction.DUPLICATE ? 2 : 1;
                    copies > 0;
                    copies--) {
                port.enqueue(bytes, address, dueAt);
            }
            return true;
        }
    }

    private void enqueue(byte[] bytes, InetSocketAddress source, long dueAt) {
        if (waiting.size() < MAX_WAITING) {
            waiting.add(new Datagram(ByteBuffer.wrap(bytes), source, dueAt, arrivals++));
            watches.forEach(watch -> watch.group.signal(watch));
        }
    }

    private long dueAt() {
        return waiting.isEmpty() ? TimerHeap.NEVER : waiting.element().dueAt();
    }

    @Override
    public @Nullable InetSocketAddress receive(ByteBuffer into) {
        try (var _ = network.hold()) {
            if (dueAt() > network.now()) {
                return null;
            }
            Datagram datagram = waiting.remove();
            into.put(datagram.bytes().limit(Math.min(datagram.bytes().limit(), into.remaining())));
            return datagram.source();
        }
    }

    Watch watch(MemoryGroup group, Runnable handler) {
        try (var _ = network.hold()) {
            watches.add(new GroupWatch(group, handler));
            return watches.getLast();
        }
    }

    @Override
    public void close() {
        try (var _ = network.hold()) {
            network.removePort(this);
        }
    }

    private final class GroupWatch implements Watch, EventSource {
        private final MemoryGroup group;
        private final Runnable handler;
        private volatile boolean woken;

        GroupWatch(MemoryGroup group, Runnable handler) {
            this.group = group;
            this.handler = handler;
        }

        @Override
        public long dueAt() {
            try (var _ = network.hold()) {
                return !watches.contains(this) ? TimerHeap.NEVER : woken ? 0 : MemoryPort.this.dueAt();
            }
        }

        @Override
        public void serve() {
            woken = false;
            handler.run();
        }

        @Override
        public void wake() {
            woken = true;
            group.signal(this);
        }

        @Override
        public void noteWork() {}

        @Override
        public void close() {
            try (var _ = network.hold()) {
                watches.remove(this);
            }
        }
    }
}
