package dev.verbena.soft.roce;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Counters;
import dev.verbena.soft.engine.DatagramPort;
import dev.verbena.soft.engine.Keys;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.verbs.DeviceOptions;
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
 * One progress group's use of a port. Every packet that the group sends or receives passes here. The stations of a port
 * all read its socket, and each hands on what is for another.
 */
final class Station {
    /** The most packets that one turn takes, before their acknowledgements leave. */
    private static final int BATCH = 16;

    final ProgressGroup group;
    final Port port;
    final Keys keys;
    final long stallTimeout;

    /** The largest path MTU that the device's options allow. */
    final int mtuLimit;

    final Map<InetAddress, Lane> lanes = new HashMap<>();

    private final Arena arena = Arena.ofShared();

    /** Where the next packet to send is built. */
    final Packet outgoing = new Packet(arena);

    private final Icrc icrc = new Icrc();
    private final Inbox inbox = new Inbox(arena);
    private final List<ReliableLink> touched = new ArrayList<>(BATCH);
    private final Unclaimed unclaimed = new Unclaimed(this);
    private final DatagramPort.Watch watch;
    private Packet incoming = new Packet(arena);
    private Route sender;
    private boolean wasIdle = true;
    private boolean closed;
    private int managementPsn;
    private @Nullable IOException sendError;
    private @Nullable InetAddress sendErrorHost;

    Station(ProgressGroup group, Port port, Keys keys, DeviceOptions options) throws IOException {
        stallTimeout = Timeouts.nanos(options.stallTimeout());
        mtuLimit = options.mtu().orElse(Packet.MAX_MTU);
        this.group = group;
        this.port = port;
        this.keys = keys;
        sender = port.local;
        try {
            watch = port.socket.watch(group, this::serve);
        } catch (IOException e) {
            arena.close();
            throw e;
        }
    }

    /** The largest path MTU that the options allow and the kernel would send to a peer now. */
    int pathMtu(Route peer) {
        for (int mtu = mtuLimit; mtu >= PathMtus.LEAST; mtu /= 2) {
            outgoing.beginRouteProbe(mtu);
            icrc.seal(outgoing, port.local, peer);
            if (port.socket.probe(outgoing.window(Packet.START, Packet.START + outgoing.length()), peer.port)) {
                return mtu;
            }
        }
        // The kernel refuses every size, so size is not its reason. The packets that follow will report what is.
        return Math.min(mtuLimit, PathMtus.ofInterface(port.socket.interfaceMtu()));
    }

    /** Who sent the packet that is being handled. */
    Route sender() {
        return sender;
    }

    /** Has a link {@linkplain ReliableLink#endTurn end its turn} once the packets that are at hand have been taken. */
    void touch(ReliableLink link) {
        touched.add(link);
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
            for (int index = 0; index < touched.size(); index++) {
                touched.get(index).endTurn();
            }
            touched.clear();
        }
        if (inbox.holdsAny()) {
            watch.nudge();
        }
    }

    private boolean takeOne() throws IOException {
        Recipient recipient;
        if (inbox.holdsAny()) {
            incoming = inbox.take(incoming);
            recipient = sort();
        } else if (port.reading.compareAndSet(false, true)) {
            try {
                if (inbox.holdsAny()) {
                    return true;
                }
                if (!incoming.receiveFrom(port.socket)) {
                    return false;
                }
                if (incoming.isRouteProbe()) {
                    return true;
                }
                port.tap.onReceived(incoming);
                recipient = sort();
            } finally {
                port.reading.setRelease(false);
            }
        } else {
            return false;
        }
        if (recipient != null) {
            watch.noteWork();
            deliver(recipient);
        }
        return true;
    }

    /** Returns the packet's recipient if that is here. Otherwise the packet is handed on, or dropped. */
    private @Nullable Recipient sort() {
        if (!incoming.isWellFormed()) {
            count(Counter.DROPPED_MALFORMED);
            return null;
        }
        Recipient recipient = port.recipientOf(incoming);
        if (!incoming.isInDefaultPartition() || (recipient == null && !Mad.isIn(incoming))) {
            count(incoming.queuePair() == Mad.QUEUE_PAIR ? Counter.DROPPED_MALFORMED : Counter.DROPPED_MISADDRESSED);
            return null;
        }
        if (recipient == null) {
            return unclaimed;
        }
        Station owner = recipient.station();
        if (owner.equals(this)) {
            return recipient;
        }
        if (owner.inbox.put(incoming)) {
            owner.watch.nudge();
        } else {
            count(Counter.DROPPED_NO_ROOM);
        }
        return null;
    }

    private void deliver(Recipient recipient) {
        InetAddress host = incoming.source().getAddress();
        if (!host.equals(sender.host)) {
            sender = new Route(host);
        }
        if (icrc.check(incoming, sender, port.local)) {
            recipient.onPacket(incoming);
        } else {
            count(Counter.CRC_ERRORS);
        }
    }

    void count(Counter counter) {
        group.counters().increment(counter);
    }

    /** Sends the outgoing packet, and returns false if the socket has no room. One that the system refuses is lost. */
    boolean send(Route to, Counters counters) {
        icrc.seal(outgoing, port.local, to);
        port.tap.onSending(outgoing, to);
        try {
            if (!port.socket.send(outgoing.window(Packet.START, Packet.START + outgoing.length()), to.port)) {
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

    void send(Mad mad, Route to) {
        // The timer that repeats an unanswered DREQ runs until the group closes, which is after the station.
        if (!closed) {
            mad.copyInto(outgoing, managementPsn++);
            send(to, group.counters());
        }
    }

    /** A fact about a peer's silence, with what the system said if it ever refused a packet for that peer. */
    String[] explainSilence(Route peer, String fact) {
        return sendError != null && peer.host.equals(sendErrorHost)
                ? new String[] {fact, "Of a packet to it, the system said: " + sendError.getMessage() + "."}
                : new String[] {fact};
    }

    void close() {
        port.directory.removeAllOf(this);
        watch.close();
        closed = true;
        inbox.close();
        arena.close();
    }
}
