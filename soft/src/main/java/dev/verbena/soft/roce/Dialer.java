package dev.verbena.soft.roce;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Link;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;

/** The calling end of start-up: repeats a request until it is accepted or rejected, or its time is up. */
final class Dialer implements Link, MadRecipient {
    private static final String NO_CHECKSUM =
            " With Linux or an adapter, use IPv4: they send no UDP checksum, and IPv6 drops such packets.";

    /** Whom to call. The ports are 0 for a bare service ID. */
    @SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
    record Call(
            String summary, long serviceId, int localPort, InetSocketAddress peer, byte[] privateData, long timeout) {}

    private final SoftQueuePair queuePair;
    private final Station station;
    private final Route peer;
    private final Call call;
    private final Repeater repeater;
    private final int receivePsn;
    private int mtu;
    private int id;
    private Mad request;
    private boolean received;
    private boolean rejected;

    private Dialer(SoftQueuePair queuePair, Station station, Route peer, Call call) {
        this.queuePair = queuePair;
        this.station = station;
        this.peer = peer;
        this.call = call;
        repeater = new Repeater(station, peer, this::giveUp);
        receivePsn = station.keys.next() & Psn.MASK;
        mtu = Math.min(station.pathMtu(peer), station.port.learnedMtus.limitFor(peer.host));
        request = newRequest();
    }

    static void dial(SoftQueuePair queuePair, Station station, Call call) {
        try {
            Route peer = station.port.routeTo(call.peer().getAddress(), call.summary());
            Dialer dialer = new Dialer(queuePair, station, peer, call);
            queuePair.connecting(call.peer(), dialer);
            dialer.repeater.start(dialer.request, call.timeout());
        } catch (RdmaException e) {
            queuePair.connecting(call.peer(), null);
            queuePair.fail(Fault.of(e.failure()));
        }
    }

    private Mad newRequest() {
        Port port = station.port;
        QueuePairOptions options = queuePair.options();
        id = port.directory.addAtRandom(Directory.Kind.OWN_ID, peer, this);
        byte[] data = call.localPort() == 0
                ? call.privateData()
                : IpService.withHeader(port.local, call.localPort(), peer, call.privateData());
        return new CmRequest(
                        call.serviceId(),
                        queuePair.number(),
                        receivePsn,
                        options.inboundReadDepth(),
                        options.outboundReadDepth(),
                        mtu,
                        data)
                .encode(Integer.toUnsignedLong(station.keys.next()), id, port, peer, options.retries());
    }

    @Override
    public Station station() {
        return station;
    }

    /** A disconnect that has overtaken the reply gets no answer, so that its sender goes on offering that. */
    @Override
    public void onMad(Mad mad, Route from) {
        switch (mad.attribute()) {
            case Cm.MRA -> received = true;
            case Cm.REP -> onAccepted(mad);
            case Cm.REJ -> onRejected(mad);
            default -> station.count(Counter.OUT_OF_SEQUENCE);
        }
    }

    private void onAccepted(Mad mad) {
        try {
            station.group.inspector().beforeReady(call.peer());
        } catch (Fault e) {
            queuePair.fail(e);
            return;
        }
        repeater.stop();
        CmReply reply = CmReply.of(mad);
        QueuePairOptions options = queuePair.options();
        Path path = new Path(
                peer,
                reply.queuePair(),
                mtu,
                receivePsn,
                Math.min(options.outboundReadDepth(), reply.inboundReadDepth()),
                Math.min(options.inboundReadDepth(), reply.outboundReadDepth()));
        InetSocketAddress local = new InetSocketAddress(station.port.local.host, call.localPort());
        Session session = new Session(queuePair, station, path, id, mad);
        session.establish(local, call.peer(), reply.privateData());
        session.confirm(reply.receivePsn());
    }

    private void onRejected(Mad mad) {
        if (Reason.MTU.isIn(mad) && mtu > PathMtus.LEAST) {
            unlist();
            mtu = PathMtus.inNotice(Reason.privateData(mad), mtu).orElse(mtu / 2);
            request = newRequest();
            repeater.replace(request);
            return;
        }
        rejected = true;
        Cause cause = Reason.MTU.isIn(mad) ? Cause.MTU_MISMATCH : Cause.CONNECTION_REJECTED;
        queuePair.rejected(Failure.of(cause, call.summary(), Reason.describe(mad)), Reason.privateData(mad));
    }

    private void giveUp() {
        String time = Timeouts.describe(call.timeout());
        String fact = received
                ? "The listener has the request, but its program did not answer within " + time + "."
                : "No answer came from UDP port 4791 within " + time + ".";
        Fault fault = Fault.of(Cause.PEER_UNREACHABLE, call.summary(), station.explainSilence(peer, fact));
        queuePair.fail(
                received
                        ? fault.advise("Check that the peer's program takes and answers its callers.")
                        : fault.advise(
                                "Check that the peer is running and speaks RoCEv2, and that no firewall or NAT is between the hosts."
                                        + (peer.isIpv4() ? "" : NO_CHECKSUM)));
    }

    private void unlist() {
        station.port.directory.remove(Directory.Key.of(Directory.Kind.OWN_ID, peer, id), this);
    }

    @Override
    public void transmit() {}

    @Override
    public void returnLentMemory() {}

    @Override
    public void end(boolean orderly) {
        repeater.stop();
        unlist();
        if (!rejected) {
            station.send(Reason.withdraw(request, station.port.directory.guid), peer);
        }
    }
}
