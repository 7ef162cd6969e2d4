package dev.verbena.soft.roce;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.Timer;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.spi.RequestHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The listening end of start-up: holds a request for the program, and answers it. */
final class Caller implements RequestHandle, MadRecipient {
    private static final byte[] NO_DATA = {};

    private final RoceListener listener;
    private final Station station;
    private final Mad mad;
    private final CmRequest request;
    private final Route route;
    private final Peer peer;
    private final String summary;
    private final Timer deadline;
    private final int id;
    private boolean waiting = true;
    private @Nullable Failure dropped;

    Caller(RoceListener listener, Mad mad, Route route) {
        this.listener = listener;
        this.mad = mad;
        this.route = route;
        station = listener.station;
        request = CmRequest.of(mad);
        byte[] data = request.privateData();
        boolean bare = listener.address().getPort() == 0;
        peer = new Peer(
                listener.address(),
                new InetSocketAddress(route.host, bare ? 0 : IpService.sourcePort(data)),
                bare ? data : IpService.withoutHeader(data),
                request.inboundReadDepth(),
                request.outboundReadDepth());
        summary = "The call from " + Addresses.format(peer.address()) + " failed";
        id = station.port.directory.addAtRandom(Directory.Kind.OWN_ID, route, this);
        station.port.directory.replace(callKey(), this);
        deadline = station.group.newTimer(() -> refuse(
                Reason.PROGRAM,
                Cause.TIMED_OUT,
                "The listener's program did not answer within " + Timeouts.describe(timeout()) + "."));
        deadline.armIn(timeout());
    }

    private Directory.Key callKey() {
        return Directory.Key.of(Directory.Kind.CALL, route, Cm.senderId(mad));
    }

    private long timeout() {
        return Timeouts.nanos(listener.options.handshakeTimeout());
    }

    @Override
    public Station station() {
        return station;
    }

    @Override
    public Peer peer() {
        return peer;
    }

    @Override
    public void onMad(Mad message, Route from) {
        if (waiting && message.attribute() == Cm.REQ) {
            station.count(Counter.DUPLICATES);
            station.send(Cm.receipt(mad, id, listener.options.handshakeTimeout()), route);
        } else if (waiting && message.attribute() == Cm.REJ) {
            stopWaiting();
            end(Reason.STALE.reject(mad, id, NO_DATA));
            drop(Failure.of(Cause.DISCONNECTED, summary, "It gave up before its request was answered."));
        } else {
            station.count(Counter.OUT_OF_SEQUENCE);
        }
    }

    @Override
    public void abandon() {
        refuse(Reason.PROGRAM, Cause.CLOSED, "The listener was closed.");
    }

    /** Rejects the caller, if it still waits, and tells the program why. */
    void refuse(Reason reason, Cause cause, String fact) {
        refuse(reason, NO_DATA, Failure.of(cause, summary, fact));
    }

    /** Rejects the caller's path MTU, and tells both it and the program which would do. */
    void refuseMtu(int most, String fact) {
        refuse(
                Reason.MTU,
                PathMtus.notice(most),
                Failure.of(Cause.MTU_MISMATCH, summary, fact)
                        .withAdvice("A Verbena caller tries again by itself. " + PathMtus.adviceForLinux(most)));
    }

    private void refuse(Reason reason, byte[] privateData, Failure failure) {
        if (waiting) {
            stopWaiting();
            rejectFrom(station, reason, privateData);
            drop(failure);
        }
    }

    @Override
    public void reject(byte[] privateData) {
        station.group.run(() -> {
            if (waiting) {
                stopWaiting();
                rejectFrom(station, Reason.PROGRAM, privateData);
            }
        });
    }

    @Override
    public void accept(QueuePairHandle handle, byte[] privateData) throws RdmaException {
        SoftQueuePair queuePair = (SoftQueuePair) handle;
        // One group's lock at a time.
        station.group.run(this::stopWaiting);
        queuePair.group().lock();
        try {
            establish(queuePair, listener.stationOf(queuePair), privateData);
        } catch (Fault e) {
            queuePair.fail(e);
            throw e.failure().toException();
        } finally {
            queuePair.group().unlock();
        }
    }

    private void establish(SoftQueuePair queuePair, Station home, byte[] privateData) throws Fault {
        Failure earlier = queuePair.failure();
        if (earlier != null) {
            if (dropped == null) {
                rejectFrom(home, Reason.PROGRAM, NO_DATA);
            }
            throw Fault.of(earlier);
        }
        InetSocketAddress remote = requireNonNull(peer.address());
        queuePair.connecting(remote, null);
        if (dropped != null) {
            throw Fault.of(dropped);
        }
        QueuePairOptions options = queuePair.options();
        Path path = new Path(
                route,
                request.queuePair(),
                request.mtu(),
                home.keys.next() & Psn.MASK,
                Math.min(options.outboundReadDepth(), request.inboundReadDepth()),
                Math.min(options.inboundReadDepth(), request.outboundReadDepth()));
        Mad reply = new CmReply(
                        queuePair.number(),
                        path.receivePsn(),
                        path.inboundReadDepth(),
                        path.outboundReadDepth(),
                        privateData)
                .encode(mad, id, home.port.directory.guid, options.retries());
        Session session = new Session(queuePair, home, path, id, mad);
        session.establish(listener.address(), remote, peer.privateData());
        session.reply(reply, request.receivePsn(), timeout());
    }

    private void stopWaiting() {
        if (waiting) {
            waiting = false;
            deadline.cancel();
            listener.forget(this);
        }
    }

    private void rejectFrom(Station locked, Reason reason, byte[] privateData) {
        Mad rejection = reason.reject(mad, id, privateData);
        end(rejection);
        locked.send(rejection, route);
    }

    private void end(Mad rejection) {
        Directory directory = station.port.directory;
        directory.enterTimeWait(mad, route, rejection);
        directory.remove(callKey(), this);
        directory.remove(Directory.Key.of(Directory.Kind.OWN_ID, route, id), this);
    }

    private void drop(Failure failure) {
        dropped = failure;
        listener.onDropped(failure);
    }
}
