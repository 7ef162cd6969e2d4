package dev.verbena.soft.roce.cm;

import dev.verbena.soft.roce.mad.MadRetransmitter;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.Sidr;

/** Retransmits a SIDR_REQ until its reply comes, or the timeout passes. */
public final class OutgoingSidrReq implements MadHandler {
    /** One of these is called, once, unless the request is closed first. */
    public interface Events {
        void onSidrReply(Sidr.Reply reply);

        void onUnreachable();
    }

    private final PortWorker worker;
    private final Events events;
    private final MadRetransmitter retransmitter;
    private final MadDemux.Key key;

    OutgoingSidrReq(PortWorker worker, AddressVector peer, long serviceId, byte[] privateData, Events events) {
        this.worker = worker;
        this.events = events;
        int requestId = worker.madDemux().addAtRandom(MadDemux.Kind.LOCAL_REQUEST_ID, peer, this);
        key = MadDemux.Key.of(MadDemux.Kind.LOCAL_REQUEST_ID, peer, requestId);
        retransmitter = new MadRetransmitter(worker, peer, this::onTimeUp);
        long transaction = Integer.toUnsignedLong(worker.nextRandom());
        retransmitter.start(Sidr.request(transaction, requestId, serviceId, privateData), CmId.TIMEOUT_NANOS);
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        close();
        events.onSidrReply(Sidr.Reply.of(mad));
    }

    private void onTimeUp() {
        close();
        events.onUnreachable();
    }

    public void close() {
        retransmitter.stop();
        worker.madDemux().remove(key, this);
    }
}
