package dev.verbena.soft.roce.cm;

import dev.verbena.soft.engine.QueuePairTransport;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.rc.RcAttributes;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmOptions;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.CmRep;
import dev.verbena.soft.roce.wire.CmReq;
import dev.verbena.soft.roce.wire.CmaHeader;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;

/** The active side of connection set-up: sends a REQ for a queue pair, and connects or fails it with the answer. */
public final class CmActiveOpen implements QueuePairTransport, OutgoingReq.Owner {
    private static final String NO_CHECKSUM =
            " With Linux or an adapter, use IPv4 or enable native access: they send no UDP checksum, and the JDK's IPv6 sockets drop such packets.";

    /** What to connect to. The ports are 0 for a bare service ID. */
    @SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
    public record ConnectRequest(
            String summary, long serviceId, int localPort, InetSocketAddress peer, byte[] privateData, long timeout) {}

    private final SoftQueuePair queuePair;
    private final PortWorker worker;
    private final AddressVector peer;
    private final ConnectRequest connect;
    private final int receivePsn;
    private final OutgoingReq request;
    private boolean received;

    private CmActiveOpen(SoftQueuePair queuePair, PortWorker worker, AddressVector peer, ConnectRequest connect) {
        this.queuePair = queuePair;
        this.worker = worker;
        this.peer = peer;
        this.connect = connect;
        receivePsn = worker.nextRandom() & Psn.MASK;
        request = new OutgoingReq(worker, peer, this::encode, this);
    }

    public static void start(SoftQueuePair queuePair, PortWorker worker, ConnectRequest connect) {
        try {
            AddressVector peer = worker.routeTo(connect.peer().getAddress(), connect.summary());
            CmActiveOpen open = new CmActiveOpen(queuePair, worker, peer, connect);
            queuePair.connecting(connect.peer(), open);
            open.request.start(connect.timeout());
        } catch (RdmaException e) {
            queuePair.connecting(connect.peer(), null);
            queuePair.fail(Fault.of(e.failure()));
        }
    }

    private Mad encode(long transaction, int id, int mtu) {
        QueuePairOptions options = queuePair.options();
        byte[] data = connect.localPort() == 0
                ? connect.privateData()
                : CmaHeader.withHeader(worker.local(), connect.localPort(), peer, connect.privateData());
        return new CmReq(
                        connect.serviceId(),
                        queuePair.number(),
                        receivePsn,
                        options.inboundReadDepth(),
                        options.outboundReadDepth(),
                        mtu,
                        data)
                .encode(
                        transaction,
                        id,
                        worker.guid(),
                        worker.local(),
                        peer,
                        CmOptions.of(options.retries()).orTrafficClass(worker.trafficClass()));
    }

    @Override
    public void onMra() {
        received = true;
    }

    @Override
    public void onRep(Mad mad) {
        try {
            queuePair.checkReady(connect.peer());
        } catch (Fault e) {
            queuePair.fail(e);
            return;
        }
        request.stop();
        CmRep reply = CmRep.of(mad);
        QueuePairOptions options = queuePair.options();
        RcAttributes path = new RcAttributes(
                peer,
                reply.queuePair(),
                request.mtu(),
                receivePsn,
                Math.min(options.outboundReadDepth(), reply.inboundReadDepth()),
                Math.min(options.inboundReadDepth(), reply.outboundReadDepth()));
        InetSocketAddress local = new InetSocketAddress(worker.local().host, connect.localPort());
        CmConnection cmConnection = new CmConnection(queuePair, worker, path, request.id(), mad);
        cmConnection.establish(local, connect.peer(), reply.privateData());
        cmConnection.confirm(reply.receivePsn());
    }

    @Override
    public void onRej(Mad mad) {
        Cause cause = CmRej.INVALID_MTU.isIn(mad) ? Cause.MTU_MISMATCH : Cause.CONNECTION_REJECTED;
        queuePair.rejected(Failure.of(cause, connect.summary(), CmRej.describe(mad)), CmRej.privateData(mad));
    }

    @Override
    public void onReqTimeout() {
        String time = Timeouts.describe(connect.timeout());
        String fact = received
                ? "The listener has the request, but its program did not answer within " + time + "."
                : "No answer came from UDP port 4791 within " + time + ".";
        Fault fault = Fault.of(Cause.PEER_UNREACHABLE, connect.summary(), worker.explainSilence(peer, fact));
        queuePair.fail(
                received
                        ? fault.advise("Check that the peer's program takes and answers its callers.")
                        : fault.advise(worker.adviceOnSilence(peer)
                                .orElse(
                                        "Check that the peer is running and speaks RoCEv2, and that no firewall or NAT is between the hosts."
                                                + (peer.isIpv4() ? "" : NO_CHECKSUM))));
    }

    @Override
    public void transmit() {}

    @Override
    public void returnLentMemory() {}

    @Override
    public void end(boolean orderly) {
        request.end();
    }
}
