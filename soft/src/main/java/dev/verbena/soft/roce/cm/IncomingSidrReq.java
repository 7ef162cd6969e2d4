package dev.verbena.soft.roce.cm;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.Sidr;

/** Holds a SIDR_REQ until it is answered. Copies that come later get the same answer. */
public final class IncomingSidrReq implements CmRequest, MadHandler {
    private static final byte[] NO_DATA = {};

    private final PortWorker worker;
    private final Mad request;
    private final AddressVector peer;
    private final MadDemux.Key key;
    private boolean waiting = true;

    IncomingSidrReq(PortWorker worker, Mad request, AddressVector peer) {
        this.worker = worker;
        this.request = request;
        this.peer = peer;
        key = MadDemux.Key.of(MadDemux.Kind.REMOTE_REQUEST_ID, peer, Sidr.requestId(request));
        worker.madDemux().replace(key, this);
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        worker.count(Counter.DUPLICATES);
    }

    @Override
    public long serviceId() {
        return Sidr.serviceId(request);
    }

    @Override
    public AddressVector peer() {
        return peer;
    }

    @Override
    public byte[] privateData() {
        return Sidr.privateData(request);
    }

    /** Returns false if the request has been answered before. */
    public boolean reply(Sidr.Reply reply) {
        if (!waiting) {
            return false;
        }
        ignore();
        Mad mad = reply.encode(request);
        worker.madDemux().enterTimeWait(request, peer, mad);
        worker.send(mad, peer);
        return true;
    }

    @Override
    public void refuse() {
        reply(new Sidr.Reply(Sidr.UNSUPPORTED, 0, 0, NO_DATA));
    }

    @Override
    public void ignore() {
        waiting = false;
        worker.madDemux().remove(key, this);
    }

    @Override
    public void close() {
        reply(new Sidr.Reply(Sidr.REJECT, 0, 0, NO_DATA));
    }
}
