package dev.verbena.soft.roce.cm;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.LingeringCloses;
import dev.verbena.soft.roce.mad.MadRetransmitter;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.Mad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The CM's messages for one connection, from the REP through the RTU to the DREQ and DREP. It knows the queue pairs only
 * by their numbers.
 */
final class CmChannel implements MadHandler {
    /** What an MRA tells the peer to wait, while a program decides. */
    static final Duration SERVICE_TIMEOUT = Duration.ofSeconds(64);

    private static final long DISCONNECT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final byte[] NO_DATA = {};

    /** After a DREQ, a REJ, a stale REQ or a timeout, the owner ends the channel. */
    interface Owner {
        void onEstablished();

        void onMra();

        void onDreq(Mad request);

        void onRej(Mad rejection);

        /** A new REQ from the queue pair that we are connected to shows that its host has forgotten us. */
        void onStaleReq(Mad request);

        void onRepTimeout();

        /** Our DREQ has been answered, or has timed out. */
        default void onDisconnected(boolean answered) {}
    }

    private final PortWorker worker;
    private final LingeringCloses lingeringCloses;
    private final AddressVector peer;
    private final int id;
    private final int queuePair;
    private final int remoteQueuePair;
    private final Owner owner;
    private final MadRetransmitter retransmitter;
    private final List<MadDemux.Key> keys = new ArrayList<>(3);

    /** The peer's request or reply. */
    private final Mad opening;

    /** Our answer to that, for when it comes again. */
    private @Nullable Mad answer;

    private boolean confirmed;
    private boolean peerKnowsOfEnd;
    private boolean disconnecting;

    CmChannel(
            PortWorker worker,
            AddressVector peer,
            int id,
            Mad opening,
            int queuePair,
            int remoteQueuePair,
            Owner owner) {
        this.worker = worker;
        lingeringCloses = worker.group().lingeringCloses();
        this.peer = peer;
        this.id = id;
        this.opening = opening;
        this.queuePair = queuePair;
        this.remoteQueuePair = remoteQueuePair;
        this.owner = owner;
        retransmitter = new MadRetransmitter(worker, peer, this::onTimeUp);
        register(MadDemux.Kind.LOCAL_COMM_ID, id);
        if (isAccepted()) {
            register(MadDemux.Kind.REMOTE_COMM_ID, CmMessage.senderId(opening));
            register(MadDemux.Kind.REMOTE_QPN, remoteQueuePair);
        }
    }

    /** Whether this is the passive side. */
    boolean isAccepted() {
        return opening.attribute() == CmMessage.REQ;
    }

    private void register(MadDemux.Kind kind, int number) {
        keys.add(MadDemux.Key.of(kind, peer, number));
        worker.madDemux().replace(keys.getLast(), this);
    }

    /** On the active side, sends the RTU. */
    void confirm() {
        answer = CmMessage.message(CmMessage.RTU, opening.transaction(), id, CmMessage.senderId(opening));
        worker.send(answer, peer);
        establish();
    }

    /** On the passive side, sends the REP until the connection is established. */
    void reply(Mad reply, long timeout) {
        answer = reply;
        retransmitter.start(reply, timeout);
    }

    void extend(long timeout) {
        retransmitter.extend(timeout);
    }

    /** The RTU has been sent or received, or the peer's first packet has overtaken it. */
    void establish() {
        if (!confirmed && !disconnecting) {
            confirmed = true;
            retransmitter.stop();
            owner.onEstablished();
        }
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        if (CmMessage.senderId(mad) != CmMessage.senderId(opening)) {
            onOtherCommId(mad);
        } else if (mad.attribute() == opening.attribute()) {
            worker.count(Counter.DUPLICATES);
            worker.send(answer != null ? answer : CmMessage.mra(opening, id, SERVICE_TIMEOUT), peer);
        } else if (mad.attribute() == CmMessage.RTU && answer != null) {
            establish();
        } else if (mad.attribute() == CmMessage.DREQ && CmMessage.queuePairToDisconnect(mad) == queuePair) {
            // The last acknowledgement leaves first.
            endedByPeer(() -> owner.onDreq(mad));
            worker.send(CmMessage.drep(mad), peer);
        } else if (mad.attribute() == CmMessage.REJ) {
            // Linux ends a connection this way until our confirmation has reached it.
            endedByPeer(() -> owner.onRej(mad));
        } else if (mad.attribute() == CmMessage.DREP && disconnecting) {
            finishDisconnect(true);
        } else if (mad.attribute() == CmMessage.MRA) {
            owner.onMra();
        } else {
            worker.count(Counter.DROPPED_MISADDRESSED);
        }
    }

    private void onOtherCommId(Mad mad) {
        if (mad.attribute() == CmMessage.REQ) {
            worker.send(CmRej.STALE_CONN.reject(mad, 0, NO_DATA), peer);
            owner.onStaleReq(mad);
        } else {
            worker.count(Counter.DROPPED_MISADDRESSED);
        }
    }

    private void endedByPeer(Runnable tellOwner) {
        peerKnowsOfEnd = true;
        if (disconnecting) {
            finishDisconnect(true);
        } else {
            tellOwner.run();
        }
    }

    private void onTimeUp() {
        if (disconnecting) {
            finishDisconnect(false);
        } else {
            owner.onRepTimeout();
        }
    }

    /** Ends the connection, with a DREQ after the delay unless the peer has ended it. */
    void disconnect(long delay, byte[] privateData) {
        if (peerKnowsOfEnd) {
            finish();
            return;
        }
        disconnecting = true;
        lingeringCloses.begin();
        long transaction = Integer.toUnsignedLong(worker.nextRandom());
        Mad request = CmMessage.dreq(transaction, id, CmMessage.senderId(opening), remoteQueuePair, privateData);
        retransmitter.startIn(delay, request, DISCONNECT_NANOS);
    }

    /** Ends a connection that is not yet established. */
    void reject(int reason, byte[] privateData) {
        finish();
        worker.send(CmRej.reject(reason, opening, id, privateData), peer);
    }

    private void finishDisconnect(boolean answered) {
        finish();
        disconnecting = false;
        lingeringCloses.end();
        owner.onDisconnected(answered);
    }

    /** Ends the connection without a word to the peer. */
    void finish() {
        retransmitter.stop();
        MadDemux madDemux = worker.madDemux();
        if (isAccepted()) {
            madDemux.enterTimeWait(opening, peer, CmRej.STALE_CONN.reject(opening, id, NO_DATA));
        }
        keys.forEach(key -> madDemux.remove(key, this));
    }
}
