package dev.verbena.soft.roce.cm;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmOptions;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.CmRep;
import dev.verbena.soft.roce.wire.CmReq;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.verbs.support.InfinibandCodes;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection whose queue pair belongs to someone else, as Linux's {@code ib_cm_id} is. Its user gives the
 * queue pair's number, and moves the queue pair through its states with what {@link #attributes} returns.
 */
public final class CmId implements CmRequest {
    /** How long a peer may be silent during set-up. Each MRA starts it again, so a program may wait in a debugger. */
    static final long TIMEOUT_NANOS = CmChannel.SERVICE_TIMEOUT.toNanos();

    /** About 17 s. A peer may ask for an ACK timeout of hours. */
    private static final int LONGEST_TIME_WAIT = 22;

    private static final byte[] NO_DATA = {};

    public enum State {
        REQ_SENT,
        REQ_RECEIVED,
        REP_SENT,
        REP_RECEIVED,
        ESTABLISHED,
        DREQ_SENT,
        ENDED
    }

    /** What the peer does. None comes after {@link #close}. */
    public interface Events {
        /** The user answers with {@link #confirm} or {@link #reject}. */
        void onReply(CmParameters reply);

        /** On the passive side only. */
        void onEstablished();

        void onRejected(int reason, byte[] privateData);

        void onUnreachable();

        void onDisconnected(boolean timedOut);

        /** The packets of a connection that was disconnected have left the network. */
        void onTimeWaitExit();
    }

    /** What the queue pair needs for RTR and RTS. */
    public record Attributes(
            int mtu,
            int remoteQueuePair,
            int receivePsn,
            int sendPsn,
            int responderResources,
            int initiatorDepth,
            int retryCount,
            int rnrRetryCount,
            int ackTimeout,
            int trafficClass) {}

    private final PortWorker worker;
    private final AddressVector peer;
    private final long serviceId;
    private final int receivePsn;
    private final Protocol protocol = new Protocol();
    private final Timer timeWait;

    /** The active side's, whichever side this is. */
    private final CmParameters request;

    private State state;
    private @Nullable Events events;
    private @Nullable OutgoingReq outgoing;
    private @Nullable IncomingReq incoming;
    private @Nullable CmChannel channel;
    private @Nullable Attributes attributes;

    private CmId(PortWorker worker, AddressVector peer, long serviceId, CmParameters request, State state) {
        this.worker = worker;
        this.peer = peer;
        this.serviceId = serviceId;
        this.request = request;
        this.state = state;
        receivePsn = worker.nextRandom() & Psn.MASK;
        timeWait = worker.newTimer(protocol::onTimeWaitExit);
    }

    static CmId connect(PortWorker worker, AddressVector peer, long serviceId, CmParameters own, Events events) {
        CmId id = new CmId(worker, peer, serviceId, own, State.REQ_SENT);
        id.events = events;
        id.outgoing = new OutgoingReq(worker, peer, id::encodeReq, id.protocol);
        id.outgoing.start(TIMEOUT_NANOS);
        return id;
    }

    private Mad encodeReq(long transaction, int ownId, int mtu) {
        return new CmReq(
                        serviceId,
                        request.queuePair(),
                        receivePsn,
                        request.responderResources(),
                        request.initiatorDepth(),
                        mtu,
                        request.privateData())
                .encode(
                        transaction,
                        ownId,
                        worker.guid(),
                        worker.local(),
                        peer,
                        request.options().orTrafficClass(worker.trafficClass()));
    }

    static CmId received(PortWorker worker, Mad mad, AddressVector from) {
        CmReq fields = CmReq.of(mad);
        CmParameters theirs = new CmParameters(
                fields.queuePair(),
                fields.inboundReadDepth(),
                fields.outboundReadDepth(),
                CmReq.options(mad),
                fields.privateData());
        CmId id = new CmId(worker, from, fields.serviceId(), theirs, State.REQ_RECEIVED);
        id.incoming = new IncomingReq(worker, mad, from, CmChannel.SERVICE_TIMEOUT, id.protocol);
        id.attributes = id.attributesFor(theirs, fields.mtu(), fields.receivePsn());
        return id;
    }

    private Attributes attributesFor(CmParameters theirs, int mtu, int sendPsn) {
        int responderResources = theirs.initiatorDepth();
        int initiatorDepth = theirs.responderResources();
        return attributesFor(theirs, mtu, sendPsn, responderResources, initiatorDepth);
    }

    private Attributes attributesFor(
            CmParameters theirs, int mtu, int sendPsn, int responderResources, int initiatorDepth) {
        return new Attributes(
                mtu,
                theirs.queuePair(),
                receivePsn,
                sendPsn,
                responderResources,
                initiatorDepth,
                request.options().retryCount(),
                theirs.options().rnrRetryCount(),
                request.options().ackTimeout(),
                request.options().trafficClass());
    }

    public State state() {
        return state;
    }

    /** What the REQ said. */
    public CmParameters request() {
        return request;
    }

    /** Null until the peer's REQ or REP has come. */
    public @Nullable Attributes attributes() {
        return attributes;
    }

    @Override
    public long serviceId() {
        return serviceId;
    }

    @Override
    public AddressVector peer() {
        return peer;
    }

    @Override
    public byte[] privateData() {
        return request.privateData();
    }

    /** Sends the REP. Returns false unless a REQ is waiting for one. */
    public boolean accept(CmParameters own, Events listener) {
        if (state != State.REQ_RECEIVED) {
            return false;
        }
        IncomingReq req = requireNonNull(incoming);
        Attributes offered = requireNonNull(attributes);
        req.stopWaiting();
        events = listener;
        attributes = attributesFor(
                request, offered.mtu(), offered.sendPsn(), own.responderResources(), own.initiatorDepth());
        state = State.REP_SENT;
        Mad reply = new CmRep(
                        own.queuePair(), receivePsn, own.responderResources(), own.initiatorDepth(), own.privateData())
                .encode(req.mad(), req.id(), worker.guid(), own.options());
        channel = new CmChannel(worker, peer, req.id(), req.mad(), own.queuePair(), request.queuePair(), protocol);
        channel.reply(reply, TIMEOUT_NANOS);
        return true;
    }

    /** Sends the RTU. Returns false unless a REP is waiting for one. */
    public boolean confirm() {
        if (state != State.REP_RECEIVED) {
            return false;
        }
        requireNonNull(channel).confirm();
        return true;
    }

    /** The queue pair has had a packet, which stands for the RTU. Returns false unless one is awaited. */
    public boolean establish() {
        if (state != State.REP_SENT) {
            return false;
        }
        requireNonNull(channel).establish();
        return true;
    }

    /** Sends a REJ. Returns false if set-up is over. */
    public boolean reject(int reason, byte[] privateData) {
        switch (state) {
            case REQ_SENT -> requireNonNull(outgoing).end();
            case REQ_RECEIVED -> requireNonNull(incoming).reject(worker, reason, privateData);
            case REP_SENT, REP_RECEIVED -> requireNonNull(channel).reject(reason, privateData);
            case ESTABLISHED, DREQ_SENT, ENDED -> {
                return false;
            }
        }
        state = State.ENDED;
        return true;
    }

    @Override
    public void refuse() {
        reject(CmRej.INVALID_SERVICE_ID.code, NO_DATA);
    }

    @Override
    public void ignore() {
        if (state == State.REQ_RECEIVED) {
            state = State.ENDED;
            requireNonNull(incoming).forget();
        }
    }

    /** Sends a DREQ, if the connection is established. */
    public void disconnect() {
        if (state == State.ESTABLISHED) {
            state = State.DREQ_SENT;
            requireNonNull(channel).disconnect(0, NO_DATA);
        }
    }

    @Override
    public void close() {
        events = null;
        timeWait.cancel();
        if (!reject(CmRej.CONSUMER_DEFINED.code, NO_DATA)) {
            disconnect();
        }
    }

    /** Turns the messages into states and events. */
    private final class Protocol implements OutgoingReq.Owner, IncomingReq.Owner, CmChannel.Owner {
        @Override
        public void onMra() {
            if (state == State.REQ_SENT) {
                requireNonNull(outgoing).extend(TIMEOUT_NANOS);
            } else if (state == State.REP_SENT) {
                requireNonNull(channel).extend(TIMEOUT_NANOS);
            }
        }

        @Override
        public void onRep(Mad mad) {
            OutgoingReq req = requireNonNull(outgoing);
            req.stop();
            CmRep fields = CmRep.of(mad);
            CmOptions options = CmRep.options(mad);
            CmParameters theirs = new CmParameters(
                    fields.queuePair(),
                    fields.inboundReadDepth(),
                    fields.outboundReadDepth(),
                    options,
                    fields.privateData());
            attributes = attributesFor(theirs, req.mtu(), fields.receivePsn());
            channel = new CmChannel(worker, peer, req.id(), mad, request.queuePair(), fields.queuePair(), this);
            state = State.REP_RECEIVED;
            requireNonNull(events).onReply(theirs);
        }

        @Override
        public void onEstablished() {
            boolean passive = state == State.REP_SENT;
            state = State.ESTABLISHED;
            if (passive) {
                requireNonNull(events).onEstablished();
            }
        }

        @Override
        public void onRej(Mad rejection) {
            end();
            requireNonNull(events).onRejected(CmRej.reason(rejection), CmRej.privateData(rejection));
        }

        @Override
        public void onReqTimeout() {
            end();
            requireNonNull(events).onUnreachable();
        }

        @Override
        public void onRepTimeout() {
            reject(CmRej.TIMEOUT.code, NO_DATA);
            requireNonNull(events).onUnreachable();
        }

        private void end() {
            state = State.ENDED;
            if (channel != null) {
                channel.finish();
            } else {
                requireNonNull(outgoing).end();
            }
        }

        @Override
        public void onDreq(Mad mad) {
            // The peer was established, so its RTU has been lost.
            establish();
            end();
            onDisconnected(true);
        }

        @Override
        public void onStaleReq(Mad mad) {
            establish();
            disconnect();
        }

        @Override
        public void onDisconnected(boolean answered) {
            state = State.ENDED;
            if (events != null) {
                timeWait.armIn(
                        InfinibandCodes.timeoutNanos(Math.min(request.options().ackTimeout() + 1, LONGEST_TIME_WAIT)));
                events.onDisconnected(!answered);
            }
        }

        void onTimeWaitExit() {
            requireNonNull(events).onTimeWaitExit();
        }

        @Override
        public void onWithdrawn() {
            state = State.ENDED;
        }

        @Override
        public void abandon() {
            close();
        }
    }
}
