package dev.verbena.ibverbs;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A queue pair's dealings with the RDMA CM, under its group's lock. */
final class CmConnection implements EventLoop.Owner {
    private final AdapterQueuePair queuePair;
    private final AdapterDevice device;
    private final EventLoop loop;
    private @Nullable CmId id;
    private byte[] privateData = {};
    private long timeout;
    private String awaited = "";
    private @Nullable Peer unconfirmed;
    private boolean accepting;
    private boolean connected;

    CmConnection(AdapterQueuePair queuePair) {
        this.queuePair = queuePair;
        device = queuePair.domain.device();
        loop = device.loop;
    }

    void connect(InetSocketAddress peer, byte[] privateData, long timeout) {
        this.privateData = privateData;
        this.timeout = timeout;
        awaited = "The address was not resolved";
        loop.setDeadline(this, timeout);
        try {
            CmId made = CmId.create(loop, this);
            id = made;
            made.resolveAddress(device.address, peer, millis());
        } catch (Errno e) {
            failed(e);
        }
    }

    /** Takes the id over, whether or not accepting succeeds. */
    void accept(CmId request, Peer caller, byte[] reply) {
        id = request;
        request.reassign(this);
        accepting = true;
        // irdma tells a listener only one of the caller's depths, and agrees on both itself.
        int outbound = Math.min(
                queuePair.options.outboundReadDepth(), device.isIrdma ? Integer.MAX_VALUE : caller.outboundReadDepth());
        int inbound = Math.min(
                queuePair.options.inboundReadDepth(), device.isIrdma ? Integer.MAX_VALUE : caller.inboundReadDepth());
        Peer agreed = new Peer(caller.localAddress(), caller.address(), caller.privateData(), outbound, inbound);
        try {
            queuePair.hardware().follow(request, outbound, inbound);
            request.offer("rdma_accept", queuePair.number(), queuePair.options, outbound, inbound, reply);
        } catch (Errno e) {
            queuePair.fail(e.failure(summary(), Cause.DISCONNECTED));
            return;
        }
        if (device.isIwarp()) {
            establish(agreed);
        } else {
            // Until the caller says that it is ready, it would drop what is sent, and take a disconnect for a
            // rejection.
            unconfirmed = agreed;
            timeout = Timeouts.nanos(device.options.handshakeTimeout());
            awaited = "The caller did not confirm";
            loop.setDeadline(this, timeout);
        }
    }

    private void establish(Peer agreed) {
        connected = true;
        loop.cancelDeadline(this);
        queuePair.established(agreed);
    }

    @Override
    public void onCmEvent(CmEvent event) {
        synchronized (queuePair.group) {
            try {
                if (id != null) {
                    advance(id, event);
                }
            } catch (Errno e) {
                failed(e);
            }
        }
    }

    private void advance(CmId current, CmEvent event) throws Errno {
        QueuePairOptions options = queuePair.options;
        switch (event.type()) {
            case Cm.RDMA_CM_EVENT_ADDR_RESOLVED -> {
                awaited = "No route was resolved";
                current.resolveRoute(millis());
            }
            case Cm.RDMA_CM_EVENT_ROUTE_RESOLVED -> {
                awaited = "The request got no answer";
                current.offer(
                        "rdma_connect",
                        queuePair.number(),
                        options,
                        options.outboundReadDepth(),
                        options.inboundReadDepth(),
                        privateData);
            }
            // InfiniBand's CM gives the first for a queue pair that it does not own, and iWARP's the second.
            case Cm.RDMA_CM_EVENT_CONNECT_RESPONSE, Cm.RDMA_CM_EVENT_ESTABLISHED -> {
                if (!connected) {
                    establish(unconfirmed != null ? unconfirmed : answered(current, event));
                }
            }
            case Cm.RDMA_CM_EVENT_ADDR_ERROR,
                    Cm.RDMA_CM_EVENT_ROUTE_ERROR,
                    Cm.RDMA_CM_EVENT_CONNECT_ERROR,
                    Cm.RDMA_CM_EVENT_UNREACHABLE,
                    Cm.RDMA_CM_EVENT_REJECTED,
                    Cm.RDMA_CM_EVENT_DISCONNECTED,
                    Cm.RDMA_CM_EVENT_DEVICE_REMOVAL -> {
                if (!connected) {
                    queuePair.notePrivateData(event.privateData());
                }
                queuePair.fail(Diagnosis.ofCmEvent(event, queuePair.peerName(), connected || accepting));
            }
            default -> {}
        }
    }

    private Peer answered(CmId current, CmEvent event) throws Errno {
        // In a reply, these two drivers give the depths the other way round.
        boolean swapped = device.isSiw || device.isIrdma;
        int outbound = Math.min(
                queuePair.options.outboundReadDepth(), swapped ? event.inboundReadDepth() : event.outboundReadDepth());
        int inbound = Math.min(
                queuePair.options.inboundReadDepth(), swapped ? event.outboundReadDepth() : event.inboundReadDepth());
        if (event.type() == Cm.RDMA_CM_EVENT_CONNECT_RESPONSE) {
            queuePair.hardware().follow(current, outbound, inbound);
            current.establish();
        }
        return new Peer(current.localAddress(), queuePair.peer().address(), event.privateData(), outbound, inbound);
    }

    @Override
    public void onDeadline() {
        synchronized (queuePair.group) {
            if (!connected) {
                queuePair.fail(Failure.of(
                        Cause.PEER_UNREACHABLE, summary(), awaited + " within " + Timeouts.describe(timeout) + "."));
            }
        }
    }

    @Override
    public void onFailure(Failure failure) {
        queuePair.onFailure(failure);
    }

    private void failed(Errno error) {
        queuePair.fail(error.failure(summary(), Cause.BAD_ADDRESS_CONFIG));
    }

    private String summary() {
        return (accepting ? "Accepting " : "Connecting to ") + queuePair.peerName() + " failed";
    }

    private int millis() {
        return Math.clamp(TimeUnit.NANOSECONDS.toMillis(timeout), 1, 60_000);
    }

    /** Tells the peer. On iWARP this must come before the queue pair is stopped, or the peer sees a reset. */
    void disconnect() {
        if (id != null && connected) {
            id.disconnect();
        }
    }

    void close() {
        loop.cancelDeadline(this);
        if (id != null) {
            id.destroy();
            id = null;
        }
    }
}
