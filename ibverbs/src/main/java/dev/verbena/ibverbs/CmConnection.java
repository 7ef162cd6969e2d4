package dev.verbena.ibverbs;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.spi.Timeouts;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A queue pair's dealings with the RDMA CM, under its group's lock. */
final class CmConnection implements EventLoop.Owner {
    private final AdapterQueuePair queuePair;
    private final EventLoop loop;
    private @Nullable CmId id;
    private byte[] privateData = {};
    private long timeout;
    private String awaited = "";
    private boolean connected;

    CmConnection(AdapterQueuePair queuePair) {
        this.queuePair = queuePair;
        loop = queuePair.domain.device().loop;
    }

    void connect(InetSocketAddress peer, byte[] privateData, long timeout) {
        this.privateData = privateData;
        this.timeout = timeout;
        awaited = "The address was not resolved";
        loop.setDeadline(this, timeout);
        try {
            CmId made = CmId.create(loop, this);
            id = made;
            made.resolveAddress(queuePair.domain.device().address, peer, millis());
        } catch (Errno e) {
            failed(e);
        }
    }

    /** Takes the id over, whether or not accepting succeeds. */
    void accept(CmId request, Peer caller, byte[] reply) {
        id = request;
        request.reassign(this);
        int outbound = Math.min(queuePair.options.outboundReads(), caller.outboundReads());
        int inbound = Math.min(queuePair.options.inboundReads(), caller.inboundReads());
        try {
            queuePair.hardware().follow(request, outbound, inbound);
            request.offer("rdma_accept", queuePair.number(), queuePair.options, outbound, inbound, reply);
            connected = true;
            queuePair.established(
                    new Peer(caller.localAddress(), caller.address(), caller.privateData(), outbound, inbound));
        } catch (Errno e) {
            queuePair.fail(e.failure("Accepting " + queuePair.peerName() + " failed", Cause.DISCONNECTED));
        }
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
                        options.outboundReads(),
                        options.inboundReads(),
                        privateData);
            }
            // InfiniBand's CM gives the first for a queue pair that it does not own, and iWARP's the second.
            case Cm.RDMA_CM_EVENT_CONNECT_RESPONSE, Cm.RDMA_CM_EVENT_ESTABLISHED -> {
                if (!connected) {
                    answered(current, event);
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
                queuePair.fail(Diagnosis.ofCmEvent(event, queuePair.peerName(), connected));
            }
            default -> {}
        }
    }

    private void answered(CmId current, CmEvent event) throws Errno {
        int outbound = Math.min(queuePair.options.outboundReads(), event.outboundReads());
        int inbound = Math.min(queuePair.options.inboundReads(), event.inboundReads());
        if (event.type() == Cm.RDMA_CM_EVENT_CONNECT_RESPONSE) {
            queuePair.hardware().follow(current, outbound, inbound);
            current.establish();
        }
        connected = true;
        loop.cancelDeadline(this);
        queuePair.established(
                new Peer(current.localAddress(), queuePair.peer().address(), event.privateData(), outbound, inbound));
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

    private void failed(Errno error) {
        queuePair.fail(error.failure(summary(), Cause.BAD_ADDRESS_CONFIG));
    }

    private String summary() {
        return "Connecting to " + queuePair.peerName() + " failed";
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
