package dev.verbena.soft.ib;

import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.QueuePairTransport;
import dev.verbena.soft.engine.ReceiveQueue;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RemoteKeys;
import dev.verbena.soft.roce.rc.RcAttributes;
import dev.verbena.soft.roce.rc.RcConnection;
import dev.verbena.soft.roce.uc.UcTransport;
import dev.verbena.soft.roce.ud.UdTransport;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.support.InfinibandCodes;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A queue pair's queues and transport, from one RESET to the next. */
final class IbQpContext implements QueuePairContext, RcConnection.Owner {
    /**
     * The shortest local ACK timeout, 67 ms. Adapters have a floor too, and with less a pause of the JVM or of a busy
     * host would use up the retries.
     */
    private static final int LEAST_TIMEOUT = 14;

    /** Stands for a timeout of 0, which means that the requester never gives up. */
    private static final int LONGEST_TIMEOUT = 31;

    private final IbQp qp;
    private final IbQpAttr attr;
    private final IbDevice device;
    private final Counters counters;
    private final IbRemoteKeys keys;
    private final IbSendQueue sends;
    private final IbRecvQueue receives;

    private @Nullable QueuePairTransport transport;
    private @Nullable InetSocketAddress peer;
    private boolean loopback;
    private Retries retries = Retries.defaults();

    /** The attributes are the queue pair's own, and change with it. */
    IbQpContext(IbQp qp, IbQpAttr attr) {
        this.qp = qp;
        this.attr = attr;
        device = qp.pd().device();
        counters = new Counters(device.group().counters());
        keys = new IbRemoteKeys(qp);
        sends = new IbSendQueue(qp, this, keys);
        receives = new IbRecvQueue(qp, this);
    }

    /** The step to RTR. A queue pair for datagrams has no route. */
    void startReceiving(@Nullable AddressVector route) {
        if (route == null) {
            transport = new UdTransport(this, device.worker());
            return;
        }
        peer = route.port;
        loopback = route.host.equals(device.address());
        int mtu = InfinibandCodes.mtuBytes(attr.pathMtu);
        RcAttributes path = new RcAttributes(route, attr.destQpNum, mtu, attr.rqPsn, 0, attr.maxDestRdAtomic);
        transport = qp.initAttr().qpType() == IbQpType.RC
                ? new RcConnection(this, device.worker(), path, this)
                : new UcTransport(this, device.worker(), path, this::onFirstPacket);
    }

    /** The step from RTR to RTS. */
    void startSending() {
        if (transport instanceof RcConnection connection) {
            int timeout = attr.timeout == 0 ? LONGEST_TIMEOUT : Math.max(LEAST_TIMEOUT, attr.timeout);
            // Both counts have three bits, and Linux passes on whatever the program gave.
            retries = Retries.defaults()
                    .withTimeouts(
                            Math.clamp(attr.retryCnt, 0, 7), Duration.ofNanos(InfinibandCodes.timeoutNanos(timeout)))
                    .withNotReady(Math.clamp(attr.rnrRetry, 0, Retries.ENDLESS));
            connection.startSending(attr.sqPsn, attr.maxRdAtomic);
            counters.increment(Counter.CONNECTIONS_ESTABLISHED);
        } else if (transport instanceof UcTransport connection) {
            connection.startSending(attr.sqPsn);
        }
    }

    void transmit() {
        sends.takeAll();
        if (transport != null) {
            transport.transmit();
        }
    }

    /** After this the device touches none of the queue pair's buffers. */
    void stop() {
        QueuePairTransport stopping = transport;
        transport = null;
        if (stopping != null) {
            stopping.end(true);
        }
        device.copier().flush();
    }

    /** Completes all that is posted, the request or receive at fault with the status. Returns how many were flushed. */
    int flush(long failedRequest, long failedReceive, Status status) {
        sends.takeAll();
        int flushed = sends.queue().flush(failedRequest, status) + receives.flush(failedReceive, status);
        counters.add(Counter.REQUESTS_FLUSHED, flushed);
        return flushed;
    }

    void discardReceives() {
        receives.discard();
    }

    @Nullable
    IbWr blamedBy(Fault fault) {
        if (fault.request() != Fault.NO_REQUEST) {
            return sends.postedAs(fault.request());
        }
        return fault.receive() == Fault.NO_REQUEST ? null : receives.current();
    }

    @Override
    public int number() {
        return qp.qpNum();
    }

    @Override
    public ProgressGroup group() {
        return device.group();
    }

    @Override
    public Counters counters() {
        return counters;
    }

    @Override
    public SendQueue sends() {
        return sends.queue();
    }

    @Override
    public ReceiveQueue receives() {
        return receives.queue();
    }

    @Override
    public RemoteKeys remoteAccess() {
        return keys;
    }

    @Override
    public int remoteRights() {
        return IbAccess.toRights(attr.qpAccessFlags);
    }

    @Override
    public @Nullable InetSocketAddress peerAddress() {
        return peer;
    }

    @Override
    public Retries retries() {
        return retries;
    }

    @Override
    public int minRnrTimer() {
        return attr.minRnrTimer;
    }

    @Override
    public int queueKey() {
        return attr.qkey;
    }

    /** An adapter never fails an idle queue pair, and programs count on that. */
    @Override
    public boolean usesKeepAlive() {
        return false;
    }

    @Override
    public boolean isLoopback() {
        return loopback;
    }

    @Override
    public void runLocally(long number) throws Fault {
        sends.runLocally(number);
    }

    @Override
    public void onRnrNak() {
        device.monitor().onRnrNak(qp, sends.postedAs(sends.queue().completed()));
    }

    @Override
    public void fail(Fault fault) {
        qp.onFault(this, fault);
    }

    /** The program chose the path MTU, and the device did not propose it. */
    @Override
    public boolean isAccepted() {
        return true;
    }

    @Override
    public void onFirstPacket() {
        qp.onFirstPacket();
    }

    @Override
    public void onEnded(boolean refused) {}
}
