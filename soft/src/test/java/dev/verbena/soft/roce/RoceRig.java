package dev.verbena.soft.roce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.soft.sim.Datagram;
import dev.verbena.soft.sim.DatagramNetwork;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One of our devices on a simulated network, with a queue pair for a test to talk to in raw packets. */
public final class RoceRig implements AutoCloseable {
    public static final int MTU = 256;
    public static final int FIRST = 100;
    static final int PEERS_QUEUE_PAIR = 17;
    public static final byte[] NOTHING = {};
    public static final DeviceOptions ROCE = DeviceOptions.defaults().withProvider("roce");
    public static final InetSocketAddress DEVICE = new InetSocketAddress(Simulation.host(1), 4791);

    /** Where the test's packets come from: as Linux's do, from a port other than the one that it listens on. */
    public static final InetSocketAddress PEER = new InetSocketAddress(Simulation.host(2), 49_999);

    public final Simulation simulation = new Simulation(0);
    public final Device device;
    public final CompletionQueue queue;
    public final QueuePair queuePair;

    /** 4 KiB with every right. */
    public final MemoryRegion memory;

    private final List<RoceWire.Seen> seen = new ArrayList<>();
    private int ipId;

    public RoceRig(QueuePairOptions options) throws RdmaException {
        simulation.datagrams().setOffload(DatagramNetwork.Offload.GSO_AND_GRO);
        simulation
                .datagrams()
                .setFilter(datagram ->
                        !datagram.from().equals(DEVICE) || !seen.add(new RoceWire.Seen(datagram.payload())));
        device = simulation.device(1, ROCE);
        queue = device.createCompletionQueue(256);
        queuePair = device.domain().createQueuePair(queue, options);
        memory = device.allocate(4096, Access.values());
    }

    /** Connected by hand to the test, with both directions starting at {@link #FIRST}. */
    public static RoceRig connected(QueuePairOptions options) throws RdmaException {
        RoceRig rig = new RoceRig(options);
        join(rig.queuePair, PortAddress.of(PEER.getAddress()), PEERS_QUEUE_PAIR, FIRST, MTU);
        return rig;
    }

    public static RoceRig connected() throws RdmaException {
        return connected(QueuePairOptions.defaults());
    }

    public static void join(QueuePair queuePair, PortAddress peer, int peersQueuePair, int first, int mtu)
            throws RdmaException {
        QueuePairAttributes attributes = QueuePairAttributes.none()
                .withRemotePort(peer)
                .withRemoteQueuePair(peersQueuePair)
                .withPathMtu(mtu)
                .withReceiveSequence(first)
                .withSendSequence(first);
        queuePair.modify(QueuePair.State.READY_TO_RECEIVE, attributes);
        queuePair.modify(QueuePair.State.READY_TO_SEND, attributes);
    }

    public byte[] packet(int opcode, int psn, byte[]... parts) {
        return RoceWire.packet(opcode, queuePair.number(), psn, parts);
    }

    /** Sends the queue pair a packet, and returns the answers, as {@link RoceWire.Seen#toString} has them. */
    public List<String> send(int opcode, int psn, byte[]... parts) {
        return names(send(packet(opcode, psn, parts)));
    }

    public List<String> acknowledge(int psn, int syndrome) {
        return send(0x11, psn, RoceWire.words(syndrome << 24));
    }

    public List<RoceWire.Seen> send(byte[] packet) {
        return send(RoceWire.seal(PEER, DEVICE, ++ipId & 0xFFFF, packet));
    }

    public List<RoceWire.Seen> send(Datagram datagram) {
        simulation.datagrams().send(datagram);
        return after(Duration.ofNanos(100_000));
    }

    /** What the device has sent since the last call, once some more time has passed. */
    public List<RoceWire.Seen> after(Duration time) {
        simulation.runFor(time);
        List<RoceWire.Seen> all = List.copyOf(seen);
        seen.clear();
        return all;
    }

    public List<String> sent() {
        return names(after(Duration.ZERO));
    }

    public static List<String> names(List<RoceWire.Seen> packets) {
        return packets.stream().map(RoceWire.Seen::toString).toList();
    }

    public long counted(String name) {
        return device.counters().get(name);
    }

    public Failure failure() {
        return queuePair.failure().orElseThrow();
    }

    public byte[] bytes(int offset, int length) {
        return memory.memory().asSlice(offset, length).toArray(JAVA_BYTE);
    }

    /** What has completed, as {@code "1 SUCCESS"}. */
    public List<String> completions() throws RdmaException {
        Completions cursor = new Completions(256);
        queue.poll(cursor);
        List<String> all = new ArrayList<>();
        while (cursor.next()) {
            all.add(cursor.id() + " " + cursor.status());
        }
        return all;
    }

    @Override
    public void close() {
        simulation.close();
    }
}
