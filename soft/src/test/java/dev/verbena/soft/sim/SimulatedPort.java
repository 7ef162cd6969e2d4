package dev.verbena.soft.sim;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.soft.net.SegmentationException;
import dev.verbena.soft.net.UnbatchedPort;
import dev.verbena.soft.sim.DatagramNetwork.Offload;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A UDP socket whose receive buffer fills as Linux's does. */
public final class SimulatedPort extends UnbatchedPort {
    private final DatagramNetwork network;
    private final InetSocketAddress address;
    private final ArrayDeque<Datagram> waiting = new ArrayDeque<>();
    private final List<Watcher> watchers = new ArrayList<>();
    private int charged;

    SimulatedPort(DatagramNetwork network, InetSocketAddress address) {
        this.network = network;
        this.address = address;
    }

    /** Linux charges for the power of two that holds a packet and its bookkeeping, and a little more. */
    private static int charge(Datagram datagram) {
        return 2 * Integer.highestOneBit(datagram.payload().length + 400) + 256;
    }

    boolean offer(Datagram datagram) {
        if (charged + charge(datagram) > 2 * receiveBufferBytes()) {
            return false;
        }
        charged += charge(datagram);
        return waiting.add(datagram);
    }

    /** The next datagram, or null. */
    public Datagram poll() {
        Datagram datagram = waiting.poll();
        charged -= datagram == null ? 0 : charge(datagram);
        return datagram;
    }

    void addSteps(List<Runnable> possible) {
        for (Watcher watcher : watchers) {
            if (watcher.woken || !waiting.isEmpty()) {
                possible.add(watcher::run);
            }
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public int receiveBufferBytes() {
        return network.receiveBufferOf(address.getAddress());
    }

    @Override
    public int interfaceMtu() {
        return network.mtuOf(address.getAddress());
    }

    @Override
    public boolean probe(ByteBuffer datagram, InetSocketAddress to) {
        return datagram.remaining() + 28 <= Math.min(interfaceMtu(), network.routeMtuTo(to.getAddress()));
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) throws IOException {
        byte[] payload = new byte[datagram.remaining()];
        if (!probe(datagram, to)) {
            throw new SocketException("Message too long");
        }
        if (network.refuses()) {
            return false;
        }
        datagram.get(payload);
        network.send(new Datagram(address, to, payload));
        return true;
    }

    @Override
    public boolean canSegment() {
        return network.offload() != Offload.NONE;
    }

    @Override
    public int send(DatagramBatch batch, int first) throws IOException {
        if (batch.segments(first) == 1) {
            return super.send(batch, first);
        }
        if (batch.segments(first) > MAX_SEGMENTS || batch.length(first) > MAX_MESSAGE_BYTES || !canSegment()) {
            throw new AssertionError("No kernel takes this message");
        }
        if (network.offload() == Offload.GSO_REFUSED) {
            throw new SegmentationException("Input/output error");
        }
        if (!probe(batch.window(batch.offset(first), batch.segmentSize(first)), batch.peer(first))) {
            throw new SocketException("Message too long");
        }
        if (network.refuses()) {
            return 0;
        }
        ByteBuffer message = batch.window(batch.offset(first), batch.length(first));
        for (int ipId = 0; message.hasRemaining(); ipId++) {
            byte[] payload = new byte[Math.min(message.remaining(), batch.segmentSize(first))];
            message.get(payload);
            network.send(new Datagram(address, batch.peer(first), ipId, payload));
        }
        return 1;
    }

    @Override
    public DatagramBatch newReceiveBatch(Arena arena, int datagramBytes) {
        return super.newReceiveBatch(arena, (network.offload() == Offload.GSO_AND_GRO ? 3 : 1) * datagramBytes);
    }

    /** As GRO does, it joins one sender's datagrams of one size, whatever messages they left in. */
    @Override
    public void receive(DatagramBatch into, int most) throws IOException {
        if (network.offload() != Offload.GSO_AND_GRO) {
            super.receive(into, most);
            return;
        }
        into.clear();
        while (into.size() < most && !waiting.isEmpty()) {
            int offset = into.slotOffset(into.size());
            ByteBuffer slot = into.window(offset, into.slotBytes());
            InetSocketAddress sender = receive(slot);
            int size = slot.position() - offset;
            for (int last = size; last == size && joins(waiting.peek(), sender, Math.min(size, slot.remaining())); ) {
                last = waiting.element().payload().length;
                receive(slot);
            }
            into.add(sender, offset, slot.position() - offset, size);
        }
    }

    private static boolean joins(Datagram next, InetSocketAddress sender, int mostBytes) {
        return next != null
                && next.from().equals(sender)
                && next.payload().length > 0
                && next.payload().length <= mostBytes;
    }

    @Override
    public InetSocketAddress receive(ByteBuffer into) {
        Datagram datagram = poll();
        if (datagram == null) {
            return null;
        }
        into.put(datagram.payload(), 0, Math.min(into.remaining(), datagram.payload().length));
        return datagram.from();
    }

    Watch watch(ProgressGroup group, Runnable handler) {
        watchers.add(new Watcher(group, handler));
        return watchers.getLast();
    }

    @Override
    public void close() {
        network.unbind(address);
    }

    private final class Watcher implements Watch {
        private final ProgressGroup group;
        private final Runnable handler;
        private boolean woken;

        Watcher(ProgressGroup group, Runnable handler) {
            this.group = group;
            this.handler = handler;
        }

        void run() {
            woken = false;
            group.run(handler);
        }

        @Override
        public void wake() {
            woken = true;
        }

        @Override
        public void noteWork() {}

        @Override
        public void close() {
            watchers.remove(this);
        }
    }
}
