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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives one progress group's packets on a port. All the workers of a port read its one socket, and a
 * worker that reads a packet for another group puts it in that group's {@link HandoffQueue}.
 */
public final class PortWorker {
    /** The most packets that are received in one batch, before their ACKs are sent. */
    private static final int BATCH = 16;

    private final ProgressGroup group;
    private final RocePort port;
    private final RandomKeys keys;
    private final long stallTimeout;

    /** The largest path MTU that the device's options allow. */
    private final int mtuLimit;

    private final Map<InetAddress, SharedSendWindow> sendWindows = new HashMap<>();

    private final Arena arena = Arena.ofShared();

    /** Where the next packet to send is built. */
    private final RocePacket outgoing = new RocePacket(arena);

    private final Icrc icrc = new Icrc();
    private final HandoffQueue handoff = new HandoffQueue(arena);
    private final List<PacketHandler> endOfBatch = new ArrayList<>(BATCH);
    private final UnmatchedMadHandler unmatchedMads = new UnmatchedMadHandler(this);
    private final DatagramPort.Watch watch;
    private RocePacket incoming = new RocePacket(arena);
    private AddressVector sender;
    private boolean wasIdle = true;
    private boolean closed;
    private int managementPsn;
    private @Nullable IOException sendError;
    private @Nullable InetAddress sendErrorHost;

    public PortWorker(Network network, ProgressGroup group, RocePort port, RandomKeys keys, DeviceOptions options)
            throws IOException {
        stallTimeout = Timeouts.nanos(options.stallTimeout());
        mtuLimit = options.mtu().orElse(RocePacket.MAX_MTU);
        this.group = group;
        this.port = port;
        this.keys = keys;
        sender = port.local();
        try {
            watch = network.watch(group, port.socket, this::serve);
        } catch (IOException e) {
            arena.close();
            throw e;
        }
    }

    /** The largest path MTU that the options allow and the kernel would send to a peer now. */
    public int pathMtu(AddressVector peer) {
        for (int mtu = mtuLimit; mtu >= PathMtus.LEAST; mtu /= 2) {
            outgoing.beginRouteProbe(mtu);
            icrc.seal(outgoing, port.local(), peer);
            if (port.socket.probe(outgoing.window(RocePacket.START, RocePacket.START + outgoing.length()), peer.port)) {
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
        // After a quiet spell a packet mostly comes alone, and looking for a second would only delay the first.
        int budget = wasIdle ? 1 : BATCH;
        wasIdle = false;
        try {
            for (int count = 0; count < budget && !wasIdle; count++) {
                wasIdle = !takeOne();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            for (int index = 0; index < endOfBatch.size(); index++) {
                endOfBatch.get(index).endBatch();
            }
            endOfBatch.clear();
        }
        if (handoff.holdsAny()) {
            watch.wake();
        }
    }

    private boolean takeOne() throws IOException {
        PacketHandler handler;
        if (handoff.holdsAny()) {
            incoming = handoff.take(incoming);
            handler = demultiplex();
        } else if (port.tryBeginRead()) {
            try {
                if (handoff.holdsAny()) {
                    return true;
                }
                if (!incoming.receiveFrom(port.socket)) {
                    return false;
                }
                if (incoming.isRouteProbe()) {
                    return true;
                }
                port.tap.onReceived(incoming);
                handler = demultiplex();
            } finally {
                port.endRead();
            }
        } else {
            return false;
        }
        if (handler != null) {
            watch.noteWork();
            deliver(handler);
        }
        return true;
    }

    /**
     * Returns the packet's handler if it belongs to this worker. Otherwise the packet is handed to its worker, or
     * dropped.
     */
    private @Nullable PacketHandler demultiplex() {
        if (!incoming.isWellFormed()) {
            count(Counter.DROPPED_MALFORMED);
            return null;
        }
        PacketHandler handler = port.handlerOf(incoming);
        if (!incoming.isInDefaultPartition() || (handler == null && !Mad.isIn(incoming))) {
            count(incoming.queuePair() == Mad.QUEUE_PAIR ? Counter.DROPPED_MALFORMED : Counter.DROPPED_MISADDRESSED);
            return null;
        }
        if (handler == null) {
            return unmatchedMads;
        }
        PortWorker owner = handler.worker();
        if (owner.equals(this)) {
            return handler;
        }
        if (owner.handoff.put(incoming)) {
            owner.watch.wake();
        } else {
            count(Counter.DROPPED_NO_ROOM);
        }
        return null;
    }

    private void deliver(PacketHandler handler) {
        InetAddress host = incoming.source().getAddress();
        if (!host.equals(sender.host)) {
            sender = new AddressVector(host);
        }
        if (icrc.check(incoming, sender, port.local())) {
            handler.onPacket(incoming);
        } else {
            count(Counter.CRC_ERRORS);
        }
    }

    public void count(Counter counter) {
        group.counters().increment(counter);
    }

    /** Sends the outgoing packet, and returns false if the socket has no room. One that the system refuses is lost. */
    public boolean send(AddressVector to, Counters counters) {
        icrc.seal(outgoing, port.local(), to);
        port.tap.onSending(outgoing, to);
        try {
            if (!port.socket.send(outgoing.window(RocePacket.START, RocePacket.START + outgoing.length()), to.port)) {
                return false;
            }
            counters.increment(Counter.FRAMES_SENT);
        } catch (IOException e) {
            counters.increment(Counter.SEND_ERRORS);
            sendError = e;
            sendErrorHost = to.host;
        }
        return true;
    }

    public void send(Mad mad, AddressVector to) {
        // The timer that retransmits a DREQ runs until the group closes, which is after the worker does.
        if (!closed) {
            mad.copyInto(outgoing, managementPsn++);
            send(to, group.counters());
        }
    }

    /** A fact about a peer's silence, with what the system said if it ever refused a packet for that peer. */
    public String[] explainSilence(AddressVector peer, String fact) {
        return sendError != null && peer.host.equals(sendErrorHost)
                ? new String[] {fact, "Of a packet to it, the system said: " + sendError.getMessage() + "."}
                : new String[] {fact};
    }

    public void close() {
        port.madDemux().removeAllOf(this);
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

    public int mtuLimit() {
        return mtuLimit;
    }

    public RocePacket outgoing() {
        return outgoing;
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
        return sendWindows
                .computeIfAbsent(
                        host,
                        _ -> new SharedSendWindow(
                                group, port.socket.receiveBufferBytes(), () -> sendWindows.remove(host)))
                .join(mtu, onTurn);
    }
}
