package dev.verbena.soft.roce.cm;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.rc.RcAttributes;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmOptions;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.CmRep;
import dev.verbena.soft.roce.wire.CmReq;
import dev.verbena.soft.roce.wire.CmaHeader;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.ConnectionRequestHandle;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * The passive side of connection set-up: holds a REQ until the application accepts or rejects it, and sends the REP or
 * REJ.
 */
final class CmPassiveOpen implements ConnectionRequestHandle, IncomingReq.Owner {
    private static final byte[] NO_DATA = {};

    private final CmListener listener;
    private final PortWorker worker;
    private final Mad mad;
    private final CmReq request;
    private final AddressVector route;
    private final ConnectionParameters peer;
    private final String summary;
    private final Timer deadline;
    private final IncomingReq incoming;
    private @Nullable Failure dropped;

    CmPassiveOpen(CmListener listener, Mad mad, AddressVector route) {
        this.listener = listener;
        this.mad = mad;
        this.route = route;
        worker = listener.worker();
        request = CmReq.of(mad);
        byte[] data = request.privateData();
        boolean bare = listener.address().getPort() == 0;
        peer = new ConnectionParameters(
                listener.address(),
                new InetSocketAddress(route.host, bare ? 0 : CmaHeader.sourcePort(data)),
                bare ? data : CmaHeader.withoutHeader(data),
                request.inboundReadDepth(),
                request.outboundReadDepth());
        summary = "The call from " + Addresses.format(peer.address()) + " failed";
        incoming = new IncomingReq(worker, mad, route, listener.handshakeTimeout(), this);
        deadline = worker.newTimer(() -> refuse(
                CmRej.CONSUMER_DEFINED,
                Cause.TIMED_OUT,
                "The listener's program did not answer within " + Timeouts.describe(timeout()) + "."));
        deadline.armIn(timeout());
    }

    private long timeout() {
        return Timeouts.nanos(listener.handshakeTimeout());
    }

    @Override
    public ConnectionParameters peer() {
        return peer;
    }

    @Override
    public void onWithdrawn() {
        leaveListener();
        drop(Failure.of(Cause.DISCONNECTED, summary, "It gave up before its request was answered."));
    }

    @Override
    public void abandon() {
        refuse(CmRej.CONSUMER_DEFINED, Cause.CLOSED, "The listener was closed.");
    }

    /** Sends a REJ, if the REQ is still unanswered, and tells the application why. */
    void refuse(CmRej reason, Cause cause, String fact) {
        refuse(reason, NO_DATA, Failure.of(cause, summary, fact));
    }

    /** Rejects the REQ's path MTU, and tells both the peer and the application which one would work. */
    void refuseMtu(int most, String fact) {
        refuse(
                CmRej.INVALID_MTU,
                PathMtus.notice(most),
                Failure.of(Cause.MTU_MISMATCH, summary, fact)
                        .withAdvice("A Verbena caller tries again by itself. " + PathMtus.adviceForLinux(most)));
    }

    private void refuse(CmRej reason, byte[] privateData, Failure failure) {
        if (stopWaiting()) {
            incoming.reject(worker, reason.code, privateData);
            drop(failure);
        }
    }

    @Override
    public void reject(byte[] privateData) {
        worker.group().run(() -> {
            if (stopWaiting()) {
                incoming.reject(worker, CmRej.CONSUMER_DEFINED.code, privateData);
            }
        });
    }

    @Override
    public void accept(QueuePairHandle handle, byte[] privateData) throws RdmaException {
        SoftQueuePair queuePair = (SoftQueuePair) handle;
        // One group's lock at a time.
        worker.group().run(this::stopWaiting);
        queuePair.group().lock();
        try {
            establish(queuePair, listener.workerOf(queuePair), privateData);
        } catch (Fault e) {
            queuePair.fail(e);
            throw e.failure().toException();
        } finally {
            queuePair.group().unlock();
        }
    }

    private void establish(SoftQueuePair queuePair, PortWorker home, byte[] privateData) throws Fault {
        Failure earlier = queuePair.failure();
        if (earlier != null) {
            if (dropped == null) {
                incoming.reject(home, CmRej.CONSUMER_DEFINED.code, NO_DATA);
            }
            throw Fault.of(earlier);
        }
        InetSocketAddress remote = requireNonNull(peer.address());
        queuePair.connecting(remote, null);
        if (dropped != null) {
            throw Fault.of(dropped);
        }
        QueuePairOptions options = queuePair.options();
        RcAttributes path = new RcAttributes(
                route,
                request.queuePair(),
                request.mtu(),
                home.nextRandom() & Psn.MASK,
                Math.min(options.outboundReadDepth(), request.inboundReadDepth()),
                Math.min(options.inboundReadDepth(), request.outboundReadDepth()));
        Mad reply = new CmRep(
                        queuePair.number(),
                        path.receivePsn(),
                        path.inboundReadDepth(),
                        path.outboundReadDepth(),
                        privateData)
                .encode(mad, incoming.id(), home.guid(), CmOptions.of(options.retries()));
        CmConnection cmConnection = new CmConnection(queuePair, home, path, incoming.id(), mad);
        cmConnection.establish(listener.address(), remote, peer.privateData());
        cmConnection.reply(reply, request.receivePsn(), timeout());
    }

    /** Returns whether the REQ was still unanswered. */
    private boolean stopWaiting() {
        boolean waiting = incoming.stopWaiting();
        if (waiting) {
            leaveListener();
        }
        return waiting;
    }

    private void leaveListener() {
        deadline.cancel();
        listener.forget(this);
    }

    private void drop(Failure failure) {
        dropped = failure;
        listener.onDropped(failure);
    }
}
