package dev.verbena.soft.roce.cm;

import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.rc.MtuMismatch;
import dev.verbena.soft.roce.rc.RcAttributes;
import dev.verbena.soft.roce.rc.RcConnection;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** Ties a queue pair to its {@link CmChannel}: the end of either ends the other. */
final class CmConnection implements CmChannel.Owner, RcConnection.Owner {
    /** Linux flushes a queue pair when a disconnect comes, even one with a NAK waiting that would have said why. */
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final SoftQueuePair queuePair;
    private final PortWorker worker;
    private final AddressVector peer;
    private final RcConnection connection;
    private final CmChannel channel;

    /** The communication ID of the last stale request, so that its copies are reported once. */
    private long lastStaleCommId = Long.MIN_VALUE;

    private int sendPsn;
    private long confirmTimeout;

    CmConnection(SoftQueuePair queuePair, PortWorker worker, RcAttributes path, int id, Mad opening) {
        this.queuePair = queuePair;
        this.worker = worker;
        peer = path.peer();
        connection = new RcConnection(queuePair, worker, path, this);
        channel = new CmChannel(worker, peer, id, opening, queuePair.number(), path.remoteQueuePair(), this);
    }

    @Override
    public boolean isAccepted() {
        return channel.isAccepted();
    }

    void establish(InetSocketAddress local, InetSocketAddress remote, byte[] privateData) {
        queuePair.established(
                new ConnectionParameters(
                        local, remote, privateData, connection.outboundReadDepth(), connection.inboundReadDepth()),
                connection);
    }

    /** On the active side, sends the RTU. */
    void confirm(int firstPsn) {
        sendPsn = firstPsn;
        channel.confirm();
    }

    /** On the passive side, sends the REP. Work requests are held until the RTU or the peer's first packet arrives. */
    void reply(Mad reply, int firstPsn, long timeout) {
        sendPsn = firstPsn;
        confirmTimeout = timeout;
        channel.reply(reply, timeout);
    }

    @Override
    public void onFirstPacket() {
        channel.establish();
    }

    @Override
    public void onEstablished() {
        connection.startSending(sendPsn);
    }

    /** The handshake timeout holds whatever the peer asks for. */
    @Override
    public void onMra() {
        worker.count(Counter.DROPPED_MISADDRESSED);
    }

    @Override
    public void onDreq(Mad request) {
        queuePair.fail(reasonForDisconnect(request));
    }

    @Override
    public void onRej(Mad rejection) {
        queuePair.fail(TransportFaults.disconnected(
                queuePair,
                isAccepted()
                        ? "The caller had given up before it was accepted"
                        : "The listener took back its acceptance"));
    }

    @Override
    public void onStaleReq(Mad request) {
        reportStale(request);
        queuePair.fail(TransportFaults.disconnected(queuePair, "The peer called again from the same queue pair"));
    }

    private void reportStale(Mad request) {
        int commId = CmMessage.senderId(request);
        if (lastStaleCommId != commId && worker.madDemux().listenerFor(request) instanceof CmListener listener) {
            lastStaleCommId = commId;
            worker.count(Counter.CALLERS_DROPPED);
            listener.onRejectedElsewhere(Failure.of(
                            Cause.CONNECTION_REJECTED,
                            "The call from " + peer + " failed",
                            "It came from a queue pair that still had a connection here, and was rejected as stale.")
                    .withAdvice("The old connection is being closed, so the caller can try again."));
        }
    }

    private Fault reasonForDisconnect(Mad request) {
        MtuMismatch mismatch = connection.mismatchOnDisconnect(CmMessage.disconnectData(request));
        if (mismatch != null) {
            return connection.fault(mismatch);
        }
        Fault closed = TransportFaults.disconnected(queuePair, "The peer closed the connection");
        // A program on Linux may disconnect as soon as rxe fails to send, which leaves no time for a probe.
        return connection.mayExceedPeersInterface()
                ? closed.advise(Cause.DISCONNECTED.advice() + " If its interface does not carry the path MTU of "
                        + connection.mtu() + ", try --mtu " + PathMtus.OF_ETHERNET + ".")
                : closed;
    }

    @Override
    public void onRepTimeout() {
        String fact = "The caller did not confirm its acceptance within " + Timeouts.describe(confirmTimeout) + ".";
        queuePair.fail(Fault.of(
                Cause.PEER_UNREACHABLE,
                TransportFaults.connectionFailed(queuePair),
                worker.explainSilence(peer, fact)));
    }

    @Override
    public void onEnded(boolean refused) {
        channel.disconnect(refused ? GRACE_NANOS : 0, connection.disconnectData());
    }
}
