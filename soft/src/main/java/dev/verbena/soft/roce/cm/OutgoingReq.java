package dev.verbena.soft.roce.cm;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.mad.MadRetransmitter;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.PathMtus;

/** Retransmits a REQ until a REP or a REJ comes, or the timeout passes. It lowers a path MTU that is rejected. */
final class OutgoingReq implements MadHandler {
    interface Owner {
        void onMra();

        /** The owner either goes on with a {@link CmChannel}, after {@link #stop}, or calls {@link #end}. */
        void onRep(Mad reply);

        /** The owner calls {@link #end}. */
        void onRej(Mad rejection);

        /** The owner calls {@link #end}. */
        void onReqTimeout();
    }

    interface Encoder {
        Mad encode(long transaction, int ownId, int mtu);
    }

    private final PortWorker worker;
    private final AddressVector peer;
    private final Encoder encoder;
    private final Owner owner;
    private final MadRetransmitter retransmitter;
    private int mtu;
    private int id;
    private Mad request;
    private boolean rejected;

    OutgoingReq(PortWorker worker, AddressVector peer, Encoder encoder, Owner owner) {
        this.worker = worker;
        this.peer = peer;
        this.encoder = encoder;
        this.owner = owner;
        retransmitter = new MadRetransmitter(worker, peer, owner::onReqTimeout);
        mtu = Math.min(worker.pathMtu(peer), worker.pathMtuCache().limitFor(peer.host));
        request = newRequest();
    }

    private Mad newRequest() {
        id = worker.madDemux().addAtRandom(MadDemux.Kind.LOCAL_COMM_ID, peer, this);
        return encoder.encode(Integer.toUnsignedLong(worker.nextRandom()), id, mtu);
    }

    void start(long timeout) {
        retransmitter.start(request, timeout);
    }

    void extend(long timeout) {
        retransmitter.extend(timeout);
    }

    int id() {
        return id;
    }

    int mtu() {
        return mtu;
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    /** A DREQ that has overtaken the REP is ignored, so that the peer keeps retransmitting it. */
    @Override
    public void onMad(Mad mad, AddressVector from) {
        switch (mad.attribute()) {
            case CmMessage.MRA -> owner.onMra();
            case CmMessage.REP -> owner.onRep(mad);
            case CmMessage.REJ -> onRej(mad);
            default -> worker.count(Counter.OUT_OF_SEQUENCE);
        }
    }

    private void onRej(Mad mad) {
        if (CmRej.INVALID_MTU.isIn(mad) && mtu > PathMtus.LEAST) {
            unregister();
            mtu = PathMtus.inNotice(CmRej.privateData(mad), mtu).orElse(mtu / 2);
            request = newRequest();
            retransmitter.replace(request);
            return;
        }
        rejected = true;
        owner.onRej(mad);
    }

    void stop() {
        retransmitter.stop();
    }

    /** Withdraws the REQ, unless it was rejected. */
    void end() {
        stop();
        unregister();
        if (!rejected) {
            worker.send(CmRej.withdraw(request, worker.guid()), peer);
        }
    }

    private void unregister() {
        worker.madDemux().remove(MadDemux.Key.of(MadDemux.Kind.LOCAL_COMM_ID, peer, id), this);
    }
}
