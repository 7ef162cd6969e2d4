package dev.verbena.soft.roce.cm;

import dev.verbena.soft.engine.SoftListener;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.CmReq;
import dev.verbena.soft.roce.wire.CmaHeader;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.spi.EventSink;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Listens on a service ID. It holds at most its backlog of unanswered REQs, and rejects further ones. */
public final class CmListener extends SoftListener<CmPassiveOpen> implements MadHandler {
    private final PortWorker worker;
    private final DeviceOptions options;
    private final List<PortWorker> workers;
    private final EventSink events;
    private final Listener owner;
    private final int backlog;
    private long serviceId;
    private int port;
    private int unanswered;

    public CmListener(Listener owner, List<PortWorker> workers, DeviceOptions options, EventSink events, int backlog) {
        super(owner, workers.getFirst().group(), events);
        this.owner = owner;
        this.workers = workers;
        this.options = options;
        this.events = events;
        worker = workers.getFirst();
        this.backlog = backlog;
    }

    /** Starts to listen, unless the service is taken. The port is 0 for a bare service ID. */
    public boolean bind(long serviceId, int port) {
        this.serviceId = serviceId;
        this.port = port;
        return worker.madDemux().add(key(), this);
    }

    private MadDemux.Key key() {
        return new MadDemux.Key(MadDemux.Kind.SERVICE, null, serviceId);
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        CmPassiveOpen open = new CmPassiveOpen(this, mad, from);
        unanswered++;
        Optional<CmRej> rejectReason = CmReq.rejectReason(mad, from, worker.local());
        if (rejectReason.isPresent()) {
            open.refuse(rejectReason.get(), Cause.INCOMPATIBLE_PEER, rejectReason.get().fact);
        } else if (port != 0 && !CmaHeader.hasHeader(CmReq.of(mad).privateData(), from)) {
            open.refuse(CmRej.CONSUMER_DEFINED, Cause.INCOMPATIBLE_PEER, "The request has no IP addressing header.");
        } else if (unanswered > backlog) {
            open.refuse(
                    CmRej.NO_RESOURCES, Cause.RESOURCE_LIMIT, "The listener's backlog of " + backlog + " was full.");
        } else {
            offer(open, CmReq.of(mad).mtu(), worker.pathMtu(from));
        }
    }

    /** A REP has no field for the path MTU, so a listener either accepts the REQ's or rejects it. */
    private void offer(CmPassiveOpen open, int proposed, int most) {
        if (proposed <= most) {
            untaken.add(open);
            return;
        }
        String limit =
                most == worker.mtuLimit() ? "this device is set to at most " : "the route to it carries at most ";
        open.refuseMtu(most, "It asked for a path MTU of " + proposed + ", and " + limit + most + ".");
    }

    /** Reports a REQ that was rejected before it reached this listener. Any group may call it. */
    void onRejectedElsewhere(Failure failure) {
        events.raise(AsyncEvent.Kind.CONNECT_ERROR, owner, failure);
    }

    PortWorker workerOf(SoftQueuePair queuePair) {
        return workers.get(queuePair.group().index());
    }

    void forget(CmPassiveOpen open) {
        unanswered--;
        untaken.remove(open);
    }

    @Override
    public InetSocketAddress address() {
        return new InetSocketAddress(worker.local().host, port);
    }

    @Override
    public void close() {
        worker.group().run(() -> {
            worker.madDemux().remove(key(), this);
            untaken.close().forEach(CmPassiveOpen::abandon);
        });
    }

    Duration handshakeTimeout() {
        return options.handshakeTimeout();
    }
}
