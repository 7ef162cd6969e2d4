package dev.verbena.soft.roce.cm;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.CmReq;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.soft.roce.wire.Sidr;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A connection manager that owns no queue pair, as Linux's {@code ib_cm} is. It takes every request at the port that no
 * {@link CmListener} does. All its methods, and those of what it returns, need the lock of the worker's group.
 */
public final class ConnectionManager implements MadHandler {
    private static final MadDemux.Key KEY = new MadDemux.Key(MadDemux.Kind.ANY_SERVICE, null, 0);
    private static final byte[] NO_DATA = {};

    private final PortWorker worker;
    private final Consumer<CmRequest> listener;

    /** The listener limits how many requests it keeps unanswered. */
    public ConnectionManager(PortWorker worker, Consumer<CmRequest> listener) {
        this.worker = worker;
        this.listener = listener;
        if (!worker.madDemux().add(KEY, this)) {
            throw new IllegalStateException("The port at " + worker.local() + " already has a connection manager.");
        }
    }

    public CmId connect(AddressVector peer, long serviceId, CmParameters own, CmId.Events events) {
        return CmId.connect(worker, peer, serviceId, own, events);
    }

    public OutgoingSidrReq resolve(
            AddressVector peer, long serviceId, byte[] privateData, OutgoingSidrReq.Events events) {
        return new OutgoingSidrReq(worker, peer, serviceId, privateData, events);
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        switch (mad.attribute()) {
            case Sidr.REQ -> onSidrReq(mad, from);
            case Sidr.REP -> worker.count(Counter.DUPLICATES);
            default -> onReq(mad, from);
        }
    }

    private void onSidrReq(Mad mad, AddressVector from) {
        Optional<Mad> earlier = worker.madDemux().answerTo(mad, from.host);
        if (earlier.isPresent()) {
            worker.count(Counter.DUPLICATES);
            worker.send(earlier.get(), from);
        } else {
            listener.accept(new IncomingSidrReq(worker, mad, from));
        }
    }

    private void onReq(Mad mad, AddressVector from) {
        CmId id = CmId.received(worker, mad, from);
        Optional<CmRej> reason = CmReq.rejectReason(mad, from, worker.local());
        if (reason.isPresent()) {
            id.reject(reason.get().code, NO_DATA);
            return;
        }
        int most = worker.pathMtu(from);
        if (CmReq.of(mad).mtu() > most) {
            id.reject(CmRej.INVALID_MTU.code, PathMtus.notice(most));
        } else {
            listener.accept(id);
        }
    }

    /** Takes no more requests. Those that it has handed out are their holders' to close. */
    public void close() {
        worker.madDemux().remove(KEY, this);
    }
}
