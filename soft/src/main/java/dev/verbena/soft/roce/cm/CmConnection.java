package dev.verbena.soft.roce.cm;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.LingeringCloses;
import dev.verbena.soft.roce.mad.MadRetransmitter;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.rc.MtuMismatch;
import dev.verbena.soft.roce.rc.RcAttributes;
import dev.verbena.soft.roce.rc.RcConnection;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The connection manager's state for one connection, from the REP through the RTU to the DREQ and DREP. */
final class CmConnection implements MadHandler, RcConnection.Owner {
    private static final long DISCONNECT_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Linux flushes a queue pair when a disconnect comes, even one with a NAK waiting that would have said why. */
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final byte[] NO_DATA = {};

    private final SoftQueuePair queuePair;
    private final PortWorker worker;
    private final LingeringCloses lingeringCloses;
    private final AddressVector peer;
    private final int id;
    private final RcConnection connection;
    private final MadRetransmitter retransmitter;
    private final List<MadDemux.Key> keys = new ArrayList<>(3);

    /** The peer's request or reply. */
    private final Mad opening;

    /** Our answer to that, for when it comes again. */
    private @Nullable Mad answer;

    /** The communication ID of the last stale request, so that its copies are reported once. */
    private long lastStaleCommId = Long.MIN_VALUE;

    private int sendPsn;
    private long confirmTimeout;
    private boolean confirmed;
    private boolean peerKnowsOfEnd;
    private boolean disconnecting;

    CmConnection(SoftQueuePair queuePair, PortWorker worker, RcAttributes path, int id, Mad opening) {
        this.queuePair = queuePair;
        this.worker = worker;
        lingeringCloses = queuePair.group().lingeringCloses();
        this.id = id;
        this.opening = opening;
        peer = path.peer();
        connection = new RcConnection(queuePair, worker, path, this);
        retransmitter = new MadRetransmitter(worker, peer, this::onTimeUp);
        register(MadDemux.Kind.LOCAL_COMM_ID, id);
        if (isAccepted()) {
            register(MadDemux.Kind.REMOTE_COMM_ID, CmMessage.senderId(opening));
            register(MadDemux.Kind.REMOTE_QPN, path.remoteQueuePair());
        }
    }

    @Override
    public boolean isAccepted() {
        return opening.attribute() == CmMessage.REQ;
    }

    private void register(MadDemux.Kind kind, int number) {
        keys.add(MadDemux.Key.of(kind, peer, number));
        worker.madDemux().replace(keys.getLast(), this);
    }

    void establish(InetSocketAddress local, InetSocketAddress remote, byte[] privateData) {
        queuePair.established(
                new ConnectionParameters(
                        local, remote, privateData, connection.outboundReadDepth(), connection.inboundReadDepth()),
                connection);
    }

    /** On the active side, sends the RTU. */
    void confirm(int firstPsn) {
        answer = CmMessage.message(CmMessage.RTU, opening.transaction(), id, CmMessage.senderId(opening));
        worker.send(answer, peer);
        sendPsn = firstPsn;
        onFirstPacket();
    }

    /** On the passive side, sends the REP. Work requests are held until the RTU or the peer's first packet arrives. */
    void reply(Mad reply, int firstPsn, long timeout) {
        answer = reply;
        sendPsn = firstPsn;
        confirmTimeout = timeout;
        retransmitter.start(reply, timeout);
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onFirstPacket() {
        if (!confirmed && !disconnecting) {
            confirmed = true;
            retransmitter.stop();
            connection.startSending(sendPsn);
        }
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        if (CmMessage.senderId(mad) != CmMessage.senderId(opening)) {
            onOtherCommId(mad);
        } else if (mad.attribute() == opening.attribute()) {
            worker.count(Counter.DUPLICATES);
            worker.send(requireNonNull(answer), peer);
        } else if (mad.attribute() == CmMessage.RTU) {
            onFirstPacket();
        } else if (mad.attribute() == CmMessage.DREQ && CmMessage.queuePairToDisconnect(mad) == queuePair.number()) {
            // The last acknowledgement leaves first.
            endedByPeer(reasonForDisconnect(mad));
            worker.send(CmMessage.drep(mad), peer);
        } else if (mad.attribute() == CmMessage.REJ) {
            // Linux ends a connection this way until our confirmation has reached it.
            endedByPeer(TransportFaults.disconnected(
                    queuePair,
                    isAccepted()
                            ? "The caller had given up before it was accepted"
                            : "The listener took back its acceptance"));
        } else if (mad.attribute() == CmMessage.DREP && disconnecting) {
            finish();
        } else {
            worker.count(Counter.DROPPED_MISADDRESSED);
        }
    }

    /** A new request from the queue pair that we are connected to shows that its host has forgotten us. */
    private void onOtherCommId(Mad mad) {
        if (mad.attribute() == CmMessage.REQ) {
            rejectAsStale(mad);
            queuePair.fail(TransportFaults.disconnected(queuePair, "The peer called again from the same queue pair"));
        } else {
            worker.count(Counter.DROPPED_MISADDRESSED);
        }
    }

    private void rejectAsStale(Mad request) {
        worker.send(CmRej.STALE_CONN.reject(request, 0, NO_DATA), peer);
        int commId = CmMessage.senderId(request);
        if (lastStaleCommId != commId && worker.madDemux().listenerFor(request) instanceof CmListener listener) {
            lastStaleCommId = commId;
            worker.count(Counter.CALLERS_DROPPED);
            listener.onRejectedElsewhere(Failure.of(
                            Cause.CONNECTION_REJECTED,
                            "The call from " + peer + " failed",
                            "It came from a queue pair that still had a connection here, and was rejected as stale.")
                    .withAdvice("The old connection is being closed, so the caller can try again."));
        }
    }

    private Fault reasonForDisconnect(Mad request) {
        MtuMismatch mismatch =
                disconnecting ? null : connection.mismatchOnDisconnect(CmMessage.disconnectData(request));
        if (mismatch != null) {
            return connection.fault(mismatch);
        }
        Fault closed = TransportFaults.disconnected(queuePair, "The peer closed the connection");
        // A program on Linux may disconnect as soon as rxe fails to send, which leaves no time for a probe.
        return connection.mayExceedPeersInterface()
                ? closed.advise(Cause.DISCONNECTED.advice() + " If its interface does not carry the path MTU of "
                        + connection.mtu() + ", try --mtu " + PathMtus.OF_ETHERNET + ".")
                : closed;
    }

    private void endedByPeer(Fault fault) {
        peerKnowsOfEnd = true;
        if (disconnecting) {
            finish();
        } else {
            queuePair.fail(fault);
        }
    }

    private void onTimeUp() {
        if (disconnecting) {
            finish();
            return;
        }
        String fact = "The caller did not confirm its acceptance within " + Timeouts.describe(confirmTimeout) + ".";
        queuePair.fail(Fault.of(
                Cause.PEER_UNREACHABLE,
                TransportFaults.connectionFailed(queuePair),
                worker.explainSilence(peer, fact)));
    }

    @Override
    public void onEnded(boolean refused) {
        if (peerKnowsOfEnd) {
            finish();
            return;
        }
        disconnecting = true;
        lingeringCloses.begin();
        long transaction = Integer.toUnsignedLong(worker.nextRandom());
        Mad request = CmMessage.dreq(
                transaction,
                id,
                CmMessage.senderId(opening),
                connection.path().remoteQueuePair(),
                connection.disconnectData());
        retransmitter.startIn(refused ? GRACE_NANOS : 0, request, DISCONNECT_NANOS);
    }

    private void finish() {
        retransmitter.stop();
        MadDemux madDemux = worker.madDemux();
        if (isAccepted()) {
            madDemux.enterTimeWait(opening, peer, CmRej.STALE_CONN.reject(opening, id, NO_DATA));
        }
        keys.forEach(key -> madDemux.remove(key, this));
        if (disconnecting) {
            disconnecting = false;
            lingeringCloses.end();
        }
    }
}
