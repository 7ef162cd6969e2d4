package dev.verbena.soft.roce;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Faults;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The connection manager's side of one connection, from the reply to the end of its disconnect. */
final class Session implements MadRecipient, ReliableLink.Owner {
    private static final long DISCONNECT_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Linux flushes a queue pair when a disconnect comes, even one with a NAK waiting that would have said why. */
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final byte[] NO_DATA = {};

    private final SoftQueuePair queuePair;
    private final Station station;
    private final Route peer;
    private final int id;
    private final ReliableLink link;
    private final Repeater repeater;
    private final List<Directory.Key> keys = new ArrayList<>(3);

    /** The peer's request or reply. */
    private final Mad opening;

    /** Our answer to that, for when it comes again. */
    private @Nullable Mad answer;

    /** The communication ID of the last stale request, so that its copies are reported once. */
    private long lastStaleCaller = Long.MIN_VALUE;

    private int sendPsn;
    private long confirmTimeout;
    private boolean confirmed;
    private boolean peerKnowsOfEnd;
    private boolean leaving;

    Session(SoftQueuePair queuePair, Station station, Path path, int id, Mad opening) {
        this.queuePair = queuePair;
        this.station = station;
        this.id = id;
        this.opening = opening;
        peer = path.peer();
        link = new ReliableLink(queuePair, station, path, this);
        repeater = new Repeater(station, peer, this::onTimeUp);
        list(Directory.Kind.OWN_ID, id);
        if (isAccepted()) {
            list(Directory.Kind.CALL, Cm.senderId(opening));
            list(Directory.Kind.CALLERS_QUEUE_PAIR, path.remoteQueuePair());
        }
    }

    @Override
    public boolean isAccepted() {
        return opening.attribute() == Cm.REQ;
    }

    private void list(Directory.Kind kind, int number) {
        keys.add(Directory.Key.of(kind, peer, number));
        station.port.directory.replace(keys.getLast(), this);
    }

    void establish(InetSocketAddress local, InetSocketAddress remote, byte[] privateData) {
        queuePair.established(
                new Peer(local, remote, privateData, link.path.outboundReadDepth(), link.path.inboundReadDepth()),
                link);
    }

    /** As the caller, tells the peer that its reply has come. */
    void confirm(int firstPsn) {
        answer = Cm.message(Cm.RTU, opening.transaction(), id, Cm.senderId(opening));
        station.send(answer, peer);
        sendPsn = firstPsn;
        onHeard();
    }

    /** As the listener, replies. Requests are held until the caller shows that it is ready for them. */
    void reply(Mad reply, int firstPsn, long timeout) {
        answer = reply;
        sendPsn = firstPsn;
        confirmTimeout = timeout;
        repeater.start(reply, timeout);
    }

    @Override
    public Station station() {
        return station;
    }

    @Override
    public void onHeard() {
        if (!confirmed && !leaving) {
            confirmed = true;
            repeater.stop();
            link.startSending(sendPsn);
        }
    }

    @Override
    public void onMad(Mad mad, Route from) {
        if (Cm.senderId(mad) != Cm.senderId(opening)) {
            onStranger(mad);
        } else if (mad.attribute() == opening.attribute()) {
            station.count(Counter.DUPLICATES);
            station.send(requireNonNull(answer), peer);
        } else if (mad.attribute() == Cm.RTU) {
            onHeard();
        } else if (mad.attribute() == Cm.DREQ && Cm.queuePairToDisconnect(mad) == queuePair.number()) {
            // The last acknowledgement leaves first.
            endedByPeer(reasonForDisconnect(mad));
            station.send(Cm.disconnectReply(mad), peer);
        } else if (mad.attribute() == Cm.REJ) {
            // Linux ends a connection this way until our confirmation has reached it.
            endedByPeer(Faults.disconnected(
                    queuePair,
                    isAccepted()
                            ? "The caller had given up before it was accepted"
                            : "The listener took back its acceptance"));
        } else if (mad.attribute() == Cm.DREP && leaving) {
            finish();
        } else {
            station.count(Counter.DROPPED_MISADDRESSED);
        }
    }

    /** A new request from the queue pair that we are connected to shows that its host has forgotten us. */
    private void onStranger(Mad mad) {
        if (mad.attribute() == Cm.REQ) {
            rejectAsStale(mad);
            queuePair.fail(Faults.disconnected(queuePair, "The peer called again from the same queue pair"));
        } else {
            station.count(Counter.DROPPED_MISADDRESSED);
        }
    }

    private void rejectAsStale(Mad request) {
        station.send(Reason.STALE.reject(request, 0, NO_DATA), peer);
        int caller = Cm.senderId(request);
        if (lastStaleCaller != caller && station.port.directory.listenerFor(request) instanceof RoceListener listener) {
            lastStaleCaller = caller;
            station.count(Counter.CALLERS_DROPPED);
            listener.onRejectedElsewhere(Failure.of(
                            Cause.CONNECTION_REJECTED,
                            "The call from " + peer + " failed",
                            "It came from a queue pair that still had a connection here, and was rejected as stale.")
                    .withAdvice("The old connection is being closed, so the caller can try again."));
        }
    }

    private Fault reasonForDisconnect(Mad request) {
        MtuMismatch mismatch = leaving ? null : link.blackHoles().onDisconnect(Cm.disconnectData(request));
        if (mismatch != null) {
            return link.fault(mismatch);
        }
        Fault closed = Faults.disconnected(queuePair, "The peer closed the connection");
        // A program on Linux may disconnect as soon as rxe fails to send, which leaves no time for a probe.
        return link.mayExceedPeersInterface()
                ? closed.advise(Cause.DISCONNECTED.advice() + " If its interface does not carry the path MTU of "
                        + link.path.mtu() + ", try --mtu " + PathMtus.OF_ETHERNET + ".")
                : closed;
    }

    private void endedByPeer(Fault fault) {
        peerKnowsOfEnd = true;
        if (leaving) {
            finish();
        } else {
            queuePair.fail(fault);
        }
    }

    private void onTimeUp() {
        if (leaving) {
            finish();
            return;
        }
        String fact = "The caller did not confirm its acceptance within " + Timeouts.describe(confirmTimeout) + ".";
        queuePair.fail(Fault.of(
                Cause.PEER_UNREACHABLE, Faults.connectionFailed(queuePair), station.explainSilence(peer, fact)));
    }

    @Override
    public void onEnded(boolean refused) {
        if (peerKnowsOfEnd) {
            finish();
            return;
        }
        leaving = true;
        station.group.departures().count(1);
        long transaction = Integer.toUnsignedLong(station.keys.next());
        Mad request = Cm.disconnectRequest(
                transaction, id, Cm.senderId(opening), link.path.remoteQueuePair(), link.disconnectData());
        repeater.startIn(refused ? GRACE_NANOS : 0, request, DISCONNECT_NANOS);
    }

    private void finish() {
        repeater.stop();
        Directory directory = station.port.directory;
        if (isAccepted()) {
            directory.enterTimeWait(opening, peer, Reason.STALE.reject(opening, id, NO_DATA));
        }
        keys.forEach(key -> directory.remove(key, this));
        if (leaving) {
            leaving = false;
            station.group.departures().count(-1);
        }
    }
}
