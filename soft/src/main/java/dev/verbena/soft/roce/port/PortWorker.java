package dev.verbena.soft.roce.port;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Icrc;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sends and receives one progress group's packets on a port. All the workers of a port read its one socket, and a
 * worker that reads a packet for another group puts it in that group's {@link HandoffQueue}.
 */
public final class PortWorker {
    /** The most packets that are taken from the hand-off queue in one batch, before their ACKs are sent. */
    private static final int BATCH = 64;

    private final ProgressGroup group;
    private final RocePort port;
    private final RandomKeys keys;
    private final long stallTimeout;

    /** The largest path MTU that the device's options allow. */
    private final int mtuLimit;

    private final Map<InetAddress, SharedSendWindow> sendWindows = new HashMap<>();

    private final Arena arena = Arena.ofShared();

    private final TransmitQueue transmitQueue;
    private final ReceivedPackets received;

    /** Which of the received packets, by their order, have gone to other workers. */
    private final BitSet handedOff = new BitSet();

    private final Icrc icrc = new Icrc();
    private final HandoffQueue handoff;
    private final List<PacketHandler> endOfBatch = new ArrayList<>(BATCH);
    private final UnmatchedMadHandler unmatchedMads = new UnmatchedMadHandler(this);
    private final DatagramPort.Watch watch;
    private RocePacket fromHandoff = new RocePacket(arena);
    private AddressVector sender;
    private boolean closed;
    private int managementPsn;

    public PortWorker(Network network, ProgressGroup group, RocePort port, RandomKeys keys, DeviceOptions options)
            throws IOException {
        stallTimeout = Timeouts.nanos(options.stallTimeout());
        mtuLimit = options.mtu().orElse(RocePacket.MAX_MTU);
        this.group = group;
        this.port = port;
        this.keys = keys;
        sender = port.local();
        transmitQueue = new TransmitQueue(group, port, arena);
        received = new ReceivedPackets(port.socket, arena);
        handoff = new HandoffQueue(arena, port.socket.receiveBufferBytes());
        try {
            watch = network.watch(group, port.socket, this::serve);
        } catch (IOException e) {
            arena.close();
            throw e;
        }
        port.workers.incrementAndGet();
    }

    /** The largest path MTU that the options allow and the kernel would send to a peer now. */
    public int pathMtu(AddressVector peer) {
        for (int mtu = mtuLimit; mtu >= PathMtus.LEAST; mtu /= 2) {
            RocePacket probe = outgoing();
            probe.beginRouteProbe(mtu);
            icrc.seal(probe, port.local(), peer, 0);
            if (port.socket.probe(probe.window(probe.length()), peer.port)) {
                return mtu;
            }
        }
        // The kernel refuses every size, so size is not its reason. The packets that follow will report what is.
        return Math.min(mtuLimit, PathMtus.ofInterface(port.socket.interfaceMtu()));
    }

    /** Who sent the packet that is being handled. */
    public AddressVector sender() {
        return sender;
    }

    /** Calls the handler's {@link PacketHandler#endBatch} when the current batch of packets has been received. */
    public void deferToEndOfBatch(PacketHandler handler) {
        endOfBatch.add(handler);
    }

    private void serve() {
        if (closed) {
            return;
        }
        cork();
        try {
            if (handoff.holdsAny()) {
                takeHandedOff();
            } else if (read()) {
                takeReceived();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            endBatch();
        }
        if (handoff.holdsAny()) {
            watch.wake();
        }
    }

    private void endBatch() {
        try {
            for (int index = 0; index < endOfBatch.size(); index++) {
                endOfBatch.get(index).endBatch();
            }
        } finally {
            endOfBatch.clear();
            uncork();
        }
    }

    private void takeHandedOff() {
        watch.noteWork();
        for (int count = 0; count < BATCH && handoff.holdsAny(); count++) {
            fromHandoff = handoff.take(fromHandoff);
            take(fromHandoff);
        }
    }

    /**
     * Reads the socket, and hands other workers their packets before any of them can read later ones. This worker's own
     * are handled afterwards, so that a slow placement holds up no other group.
     */
    private boolean read() throws IOException {
        if (!port.tryBeginRead()) {
            return false;
        }
        try {
            if (handoff.holdsAny() || !received.read()) {
                return false;
            }
            port.takenCheck.onReceived();
            handedOff.clear();
            if (port.workers.get() > 1 || port.tap.isRecording()) {
                for (int index = 0; received.advance(); index++) {
                    capture(received.packet());
                    handedOff.set(index, handOffIfForeign(received.packet()));
                }
                received.rewind();
            }
            return true;
        } finally {
            port.endRead();
        }
    }

    private void capture(RocePacket packet) {
        if (port.tap.isRecording() && !packet.isRouteProbe()) {
            int ipId = packet.isWellFormed() ? icrc.ipIdOf(packet, senderOf(packet), port.local()) : Icrc.NO_IP_ID;
            port.tap.onReceived(packet, ipId == Icrc.NO_IP_ID ? 0 : ipId);
        }
    }

    private boolean handOffIfForeign(RocePacket packet) {
        PacketHandler handler = packet.isWellFormed() && packet.isInDefaultPartition() ? port.handlerOf(packet) : null;
        if (handler == null || handler.worker().equals(this)) {
            return false;
        }
        handOff(packet, handler.worker());
        return true;
    }

    private void handOff(RocePacket packet, PortWorker owner) {
        switch (owner.handoff.put(packet)) {
            case FIRST -> owner.watch.wake();
            case BEHIND_OTHERS -> {}
            case NO_ROOM -> count(Counter.DROPPED_NO_ROOM);
        }
    }

    private void takeReceived() {
        watch.noteWork();
        group.counters().add(Counter.GRO_FRAMES_RECEIVED, received.coalesced());
        for (int index = 0; received.advance(); index++) {
            if (!handedOff.get(index) && !received.packet().isRouteProbe()) {
                take(received.packet());
            }
        }
    }

    /** Delivers a packet, or drops it. Its handler is looked up only now, since the packet before may have changed it. */
    private void take(RocePacket packet) {
        if (!packet.isWellFormed()) {
            count(Counter.DROPPED_MALFORMED);
            return;
        }
        PacketHandler handler = port.handlerOf(packet);
        if (!packet.isInDefaultPartition() || (handler == null && !Mad.isIn(packet))) {
            count(packet.queuePair() == Mad.QUEUE_PAIR ? Counter.DROPPED_MALFORMED : Counter.DROPPED_MISADDRESSED);
        } else if (handler != null && !handler.worker().equals(this)) {
            handOff(packet, handler.worker());
        } else if (isIntact(packet, senderOf(packet))) {
            (handler == null ? unmatchedMads : handler).onPacket(packet);
        } else {
            count(Counter.CRC_ERRORS);
        }
    }

    private boolean isIntact(RocePacket packet, AddressVector from) {
        return port.socket.cameFromMemory(packet.source()) || icrc.check(packet, from, port.local());
    }

    private AddressVector senderOf(RocePacket packet) {
        InetAddress host = packet.source().getAddress();
        if (!host.equals(sender.host)) {
            sender = new AddressVector(host);
        }
        return sender;
    }

    public void count(Counter counter) {
        group.counters().increment(counter);
    }

    /**
     * Queues the outgoing packet, and returns false if the socket has no room. It leaves at once unless the worker is
     * corked. One that the system refuses is lost. Over IPv4, GSO is used only if the peer takes any IP ID.
     */
    public boolean send(AddressVector to, Counters counters, boolean peerTakesAnyIpId) {
        return transmitQueue.add(to, counters, peerTakesAnyIpId);
    }

    /** Lets packets wait to share a system call, until the matching {@link #uncork}. The pairs may nest. */
    public void cork() {
        transmitQueue.cork();
    }

    public void uncork() {
        transmitQueue.uncork();
    }

    public void send(Mad mad, AddressVector to) {
        // The timer that retransmits a DREQ runs until the group closes, which is after the worker does.
        if (!closed) {
            mad.copyInto(outgoing(), managementPsn++);
            send(to, group.counters(), false);
        }
    }

    /** A fact about a peer's silence, with what the system said if it ever refused a packet for that peer. */
    public String[] explainSilence(AddressVector peer, String fact) {
        IOException sendError = transmitQueue.lastErrorOf(peer.host);
        return sendError != null
                ? new String[] {fact, "Of a packet to it, the system said: " + sendError.getMessage() + "."}
                : new String[] {fact};
    }

    /** What to do about a peer's silence, if the cause seems to lie with this host. */
    public Optional<String> adviceOnSilence(AddressVector peer) {
        return port.takenCheck.adviceOnSilenceOf(peer.host);
    }

    public void close() {
        port.madDemux().removeAllOf(this);
        transmitQueue.close();
        port.workers.decrementAndGet();
        watch.close();
        closed = true;
        handoff.close();
        arena.close();
    }

    public ProgressGroup group() {
        return group;
    }

    public long stallTimeout() {
        return stallTimeout;
    }

    /** The traffic class of the packets that it sends. */
    public int trafficClass() {
        return port.trafficClass();
    }

    public int mtuLimit() {
        return mtuLimit;
    }

    /** Where the next packet to send is built. */
    public RocePacket outgoing() {
        return transmitQueue.next();
    }

    public long now() {
        return group.now();
    }

    public Timer newTimer(Runnable action) {
        return group.newTimer(action);
    }

    /** A number that a peer cannot guess, for a PSN, a communication ID or a transaction ID. */
    public int nextRandom() {
        return keys.next();
    }

    public AddressVector local() {
        return port.local();
    }

    public MadDemux madDemux() {
        return port.madDemux();
    }

    public long guid() {
        return port.madDemux().guid();
    }

    public PathMtuCache pathMtuCache() {
        return port.pathMtuCache;
    }

    public AddressVector routeTo(InetAddress host, String summary) throws RdmaException {
        return port.routeTo(host, summary);
    }

    /** Delivers a queue pair's packets to a handler from now on. */
    public void register(int queuePair, PacketHandler handler) {
        port.setHandler(queuePair, handler);
    }

    public void unregister(int queuePair) {
        port.setHandler(queuePair, null);
    }

    /** Joins the send window that this worker's connections to a host share. */
    public SharedSendWindow.Share joinSendWindow(InetAddress host, int mtu, Runnable onTurn) {
        // One thread both fills and empties a queue in memory, so the smallest window will do, and it fits the cache.
        int bufferBytes =
                port.socket.staysInMemory(new AddressVector(host).port) ? 0 : port.socket.receiveBufferBytes();
        return sendWindows
                .computeIfAbsent(host, _ -> new SharedSendWindow(group, bufferBytes, () -> sendWindows.remove(host)))
                .join(mtu, onTurn);
    }
}
