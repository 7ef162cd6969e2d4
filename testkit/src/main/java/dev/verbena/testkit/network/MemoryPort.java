package dev.verbena.testkit.network;

import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.soft.net.DatagramPort;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A UDP port in memory. Its state is guarded by the network's lock. */
final class MemoryPort implements DatagramPort {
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
        network = node.network;
        synchronized (network) {
            network.ports.put(address, this);
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public int interfaceMtu() {
        return MemoryNetwork.MTU;
    }

    /** Nothing is sent, so a probe never takes a fault that a test meant for its next packet. */
    @Override
    public boolean probe(ByteBuffer datagram, InetSocketAddress to) {
        return IP_AND_UDP_HEADER_BYTES + datagram.remaining() <= MemoryNetwork.MTU;
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) {
        byte[] bytes = new byte[datagram.remaining()];
        datagram.get(bytes);
        synchronized (network) {
            MemoryPort port = network.ports.get(to);
            if (port == null || !node.isUp() || !port.node.isUp()) {
                return true;
            }
            Node.Fate fate = node.owner.nextPacket();
            long now = network.now();
            if (fate == Node.Fate.DELAYED) {
                node.busyUntil = now + Node.DELAY_NANOS;
            } else if (fate == Node.Fate.DAMAGED) {
                Node.damage(bytes);
            }
            long dueAt = Math.max(now, node.busyUntil) + (fate == Node.Fate.OVERTAKEN ? Node.OVERTAKING_NANOS : 0);
            for (int copies = fate == Node.Fate.LOST ? 0 : fate == Node.Fate.DOUBLED ? 2 : 1; copies > 0; copies--) {
                port.take(bytes, address, dueAt);
            }
            return true;
        }
    }

    private void take(byte[] bytes, InetSocketAddress source, long dueAt) {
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
        synchronized (network) {
            if (dueAt() > network.now()) {
                return null;
            }
            Datagram datagram = waiting.remove();
            into.put(datagram.bytes().limit(Math.min(datagram.bytes().limit(), into.remaining())));
            return datagram.source();
        }
    }

    Watch watch(MemoryGroup group, Runnable handler) {
        synchronized (network) {
            watches.add(new GroupWatch(group, handler));
            return watches.getLast();
        }
    }

    @Override
    public void close() {
        synchronized (network) {
            network.ports.remove(address, this);
        }
    }

    private final class GroupWatch implements Watch, Source {
        private final MemoryGroup group;
        private final Runnable handler;
        private volatile boolean nudged;

        GroupWatch(MemoryGroup group, Runnable handler) {
            this.group = group;
            this.handler = handler;
        }

        @Override
        public long dueAt() {
            synchronized (network) {
                return !watches.contains(this) ? TimerHeap.NEVER : nudged ? 0 : MemoryPort.this.dueAt();
            }
        }

        @Override
        public void serve() {
            nudged = false;
            handler.run();
        }

        @Override
        public void wake() {
            nudged = true;
            group.signal(this);
        }

        @Override
        public void noteWork() {}

        @Override
        public void close() {
            synchronized (network) {
                watches.remove(this);
            }
        }
    }
}
