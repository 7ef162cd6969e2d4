package dev.verbena.soft.ib;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A device's UDP port as its worker sees it. Packets to the device's own address stay in memory, and a filter may lose
 * or delay any packet. Captures are made above this, so they miss nothing that was sent.
 */
final class LoopbackPort implements DatagramPort {
    /** After this many batches from memory, the group looks at its descriptors again. */
    private static final int MOST_ROUNDS = 32;

    private static final long AT_ONCE = 0;

    private final DatagramPort socket;
    private final InetSocketAddress self;
    private final ProgressGroup group;
    private final Arena arena = Arena.ofAuto();
    private final DatagramQueue inbound = new DatagramQueue(arena);
    private final DatagramBatch single;
    private final Timer delivery;
    private final Timer departure;

    private @Nullable DatagramQueue delayedOutbound;
    private @Nullable IbPacketFilter filter;
    private Runnable handler = () -> {};
    private boolean active = true;
    private boolean delivering;

    LoopbackPort(DatagramPort socket, ProgressGroup group) {
        this.socket = socket;
        this.group = group;
        self = new InetSocketAddress(
                socket.address().getAddress(), socket.address().getPort());
        single = socket.newSendBatch(arena, 1, MAX_MESSAGE_BYTES);
        delivery = group.newTimer(this::deliver);
        departure = group.newTimer(this::sendDelayed);
    }

    /** Has the handler run for the socket's packets and for those in memory. */
    Watch watch(Network network, Runnable handler) throws IOException {
        this.handler = handler;
        return network.watch(group, socket, handler);
    }

    void setFilter(IbPacketFilter filter) {
        this.filter = filter;
    }

    boolean isActive() {
        return active;
    }

    void setActive(boolean active) {
        this.active = active;
    }

    @Override
    public int send(DatagramBatch batch, int first) throws IOException {
        if (!active) {
            return batch.size() - first;
        }
        if (filter == null && !hasLocalMessage(batch, first)) {
            return socket.send(batch, first);
        }
        long delay = filter == null ? IbPacketFilter.PASS : filter.onPacket(true);
        return delay == IbPacketFilter.DROP || sendOne(batch, first, dueAfter(delay)) ? 1 : 0;
    }

    private boolean hasLocalMessage(DatagramBatch batch, int first) {
        for (int message = first; message < batch.size(); message++) {
            if (staysInMemory(batch.peer(message))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean staysInMemory(InetSocketAddress peer) {
        return peer.equals(self);
    }

    /** A datagram from the socket may name our address too, but never with our own object. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean cameFromMemory(InetSocketAddress sender) {
        return sender == self;
    }

    private long dueAfter(long delay) {
        return delay == IbPacketFilter.PASS ? AT_ONCE : group.now() + delay;
    }

    private boolean sendOne(DatagramBatch batch, int message, long due) throws IOException {
        InetSocketAddress peer = batch.peer(message);
        int offset = batch.offset(message);
        int length = batch.length(message);
        int segmentSize = batch.segmentSize(message);
        if (staysInMemory(peer)) {
            boolean added = inbound.add(self, batch, offset, length, segmentSize, due);
            scheduleDelivery();
            return added;
        }
        if (due == AT_ONCE && (delayedOutbound == null || delayedOutbound.isEmpty())) {
            single.clear();
            MemorySegment.copy(batch.memory(), offset, single.memory(), DatagramBatch.HEADROOM, length);
            single.add(peer, DatagramBatch.HEADROOM, length, segmentSize);
            return socket.send(single, 0) > 0;
        }
        if (delayedOutbound == null) {
            delayedOutbound = new DatagramQueue(arena);
        }
        boolean added = delayedOutbound.add(peer, batch, offset, length, segmentSize, due);
        schedule(departure, delayedOutbound);
        return added;
    }

    private void scheduleDelivery() {
        if (!delivering) {
            schedule(delivery, inbound);
        }
    }

    private void schedule(Timer timer, DatagramQueue queue) {
        if (!timer.isArmed() && !queue.isEmpty()) {
            timer.armIn(queue.nextDue() == AT_ONCE ? 0 : Math.max(0, queue.nextDue() - group.now()));
        }
    }

    private boolean hasDue(DatagramQueue queue) {
        return !queue.isEmpty() && (queue.nextDue() == AT_ONCE || queue.nextDue() <= group.now());
    }

    private void sendDelayed() {
        DatagramQueue queue = requireNonNull(delayedOutbound);
        while (hasDue(queue)) {
            single.clear();
            queue.moveTo(single);
            try {
                socket.send(single, 0);
            } catch (IOException e) {
                group.counters().increment(Counter.SEND_ERRORS);
            }
        }
        schedule(departure, queue);
    }

    void deliver() {
        delivery.cancel();
        delivering = true;
        try {
            for (int round = 0; round < MOST_ROUNDS && hasDue(inbound); round++) {
                handler.run();
            }
        } finally {
            delivering = false;
            scheduleDelivery();
        }
    }

    @Override
    public void receive(DatagramBatch into, int most) throws IOException {
        if (delivering) {
            into.clear();
            while (into.size() < most && hasDue(inbound)) {
                inbound.moveTo(into);
            }
        } else {
            socket.receive(into, most);
            if (filter != null && active) {
                filterReceived(filter, into);
            }
        }
        if (!active) {
            into.clear();
        }
    }

    /** Moves the datagrams that are not lost to the inbound queue, where one that finds no room is lost after all. */
    private void filterReceived(IbPacketFilter filter, DatagramBatch batch) {
        for (int message = 0; message < batch.size(); message++) {
            int segmentSize = batch.segmentSize(message);
            for (int at = 0; at < batch.length(message); at += segmentSize) {
                int length = Math.min(segmentSize, batch.length(message) - at);
                long delay = filter.onPacket(false);
                if (delay != IbPacketFilter.DROP
                        && !inbound.add(
                                batch.peer(message),
                                batch,
                                batch.offset(message) + at,
                                length,
                                length,
                                dueAfter(delay))) {
                    group.counters().increment(Counter.DROPPED_NO_ROOM);
                }
            }
        }
        batch.clear();
        scheduleDelivery();
    }

    /** A filter judges one datagram at a time. */
    @Override
    public boolean canSegment() {
        return filter == null && socket.canSegment();
    }

    @Override
    public boolean probe(ByteBuffer datagram, InetSocketAddress to) {
        return staysInMemory(to) || socket.probe(datagram, to);
    }

    @Override
    public InetSocketAddress address() {
        return socket.address();
    }

    @Override
    public void setTrafficClass(int trafficClass) throws IOException {
        socket.setTrafficClass(trafficClass);
    }

    @Override
    public int interfaceMtu() {
        return socket.interfaceMtu();
    }

    @Override
    public int receiveBufferBytes() {
        return socket.receiveBufferBytes();
    }

    @Override
    public DatagramBatch newSendBatch(Arena owner, int messages, int bytes) {
        return socket.newSendBatch(owner, messages, bytes);
    }

    @Override
    public DatagramBatch newReceiveBatch(Arena owner, int datagramBytes) {
        return socket.newReceiveBatch(owner, datagramBytes);
    }

    @Override
    public void close() {
        group.run(() -> {
            delivery.cancel();
            departure.cancel();
        });
        socket.close();
    }
}
