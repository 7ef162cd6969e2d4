package dev.verbena.ibverbs.cm;

import static java.util.Objects.requireNonNull;

import dev.verbena.ibverbs.control.SerialTasks;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.event.RdmaCmEvent;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.sync.ProgressLock;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Connects, accepts and disconnects one queue pair through the RDMA CM. Those calls can block for seconds, so each step
 * is a task on the control threads. The group's lock guards the state, and is never held during a call.
 */
public final class RdmaCmConnection implements EventHandler {
    private interface Step {
        void run() throws ErrnoException;
    }

    /**
     * Linux misses an ARP reply that comes before {@code rdma_resolve_ip} has queued its request, and looks again only when
     * the timeout ends. So it gets short ones, again and again.
     */
    private static final int RESOLVE_MILLIS = 500;

    private final ConnectableQueuePair queuePair;
    private final ProgressLock lock;
    private final SerialTasks tasks;
    private final QueuePairOptions options;
    private final RdmaCmSettings settings;
    private final EventThread eventThread;
    private final DriverQuirks quirks;
    private final String deviceName;
    private volatile @Nullable RdmaCmId id;
    private byte[] privateData = {};
    private long timeout;

    /** Says which step did not finish, if the deadline passes now. */
    private volatile String timeoutMessage = "";

    /** On the passive side, what was agreed with the client. */
    private @Nullable ConnectionParameters acceptedPeer;

    private volatile boolean connected;

    public RdmaCmConnection(
            ConnectableQueuePair queuePair,
            ProgressLock lock,
            SerialTasks tasks,
            QueuePairOptions options,
            DeviceServices device,
            RdmaCmSettings settings) {
        this.queuePair = queuePair;
        this.lock = lock;
        this.tasks = tasks;
        this.options = options;
        this.settings = settings;
        eventThread = device.eventThread();
        quirks = device.port().quirks();
        deviceName = device.port().deviceName();
    }

    /**
     * Under the group's lock, starts the active side: resolves the address, then the route, and then sends the
     * connection request.
     */
    public void connect(InetSocketAddress peer, byte[] privateData, long timeout) {
        queuePair.onConnecting(peer);
        InetAddress local = settings.localAddress();
        if (local == null) {
            queuePair.fail(RdmaCmFailures.openedByName(summary()));
        } else if (!Addresses.sharesIpVersion(local, peer.getAddress())) {
            queuePair.fail(Failures.otherIpVersion(summary(), local, peer.getAddress()));
        } else {
            this.privateData = privateData;
            startDeadline("The address was not resolved", timeout);
            submit(() -> {
                RdmaCmId created = RdmaCmId.create(eventThread, this);
                id = created;
                created.setTrafficClass(settings.trafficClass());
                resolveAddress(created);
            });
        }
    }

    private void resolveAddress(RdmaCmId current) throws ErrnoException {
        current.resolveAddress(
                requireNonNull(settings.localAddress()),
                requireNonNull(queuePair.peer().address()),
                Math.clamp(timeoutMillis() / 2, 1, RESOLVE_MILLIS));
    }

    private void startDeadline(String message, long nanos) {
        timeout = nanos;
        timeoutMessage = message;
        eventThread.setDeadline(this, nanos);
    }

    /** Once the queue pair is failing, its teardown may have destroyed the id, so a step is then dropped. */
    private void submit(Step step) {
        tasks.execute(() -> {
            try (var _ = lock.hold()) {
                if (queuePair.isFailing()) {
                    return;
                }
            }
            try {
                step.run();
            } catch (ErrnoException e) {
                onFailure(e.failure(summary(), isPassive() ? Cause.DISCONNECTED : Cause.BAD_ADDRESS_CONFIG));
            } catch (Throwable e) {
                onFailure(UnexpectedErrors.toFailure(summary(), e));
            }
        });
    }

    /** Starts the passive side, and takes over the id. Returns false, and does not, if the queue pair is failing. */
    boolean accept(RdmaCmId request, ConnectionParameters client, byte[] reply) {
        try (var _ = lock.hold()) {
            if (queuePair.isFailing()) {
                return false;
            }
            queuePair.onConnecting(requireNonNull(client.address()));
            boolean byDriver = quirks.negotiatesReadDepthsItself();
            ConnectionParameters agreed = new ConnectionParameters(
                    client.localAddress(),
                    client.address(),
                    client.privateData(),
                    Math.min(options.outboundReadDepth(), byDriver ? Integer.MAX_VALUE : client.outboundReadDepth()),
                    Math.min(options.inboundReadDepth(), byDriver ? Integer.MAX_VALUE : client.inboundReadDepth()));
            acceptedPeer = agreed;
            id = request;
            startDeadline("The caller did not confirm", settings.handshakeNanos());
            submit(() -> sendReply(request, agreed, reply));
            request.setHandler(this);
            return true;
        }
    }

    /** Fails the queue pair, because the request that it was to accept had been dropped already. */
    void failAccept(ConnectionParameters client, Supplier<Failure> reason) {
        try (var _ = lock.hold()) {
            if (!queuePair.isFailing()) {
                queuePair.onConnecting(requireNonNull(client.address()));
                queuePair.fail(reason.get());
            }
        }
    }

    private void sendReply(RdmaCmId request, ConnectionParameters agreed, byte[] reply) throws ErrnoException {
        queuePair.modifyToRts(request, agreed.outboundReadDepth(), agreed.inboundReadDepth());
        request.accept(queuePair.number(), options, agreed.outboundReadDepth(), agreed.inboundReadDepth(), reply);
        // Until an InfiniBand client has sent its RTU, it would drop what we send, and take a disconnect for a reject.
        if (quirks.isReadyAfterAccept()) {
            establish(agreed);
        }
    }

    private void establish(ConnectionParameters agreed) {
        try (var _ = lock.hold()) {
            connected = true;
            eventThread.cancelDeadline(this);
            queuePair.onEstablished(agreed);
        }
    }

    @Override
    public void onCmEvent(RdmaCmEvent event) {
        if (event.type() != RdmaCma.RDMA_CM_EVENT_ESTABLISHED) {
            submit(() -> handle(requireNonNull(id), event));
            return;
        }
        // This is InfiniBand's RTU, or the end of iWARP's handshake on either side. It needs no call, and must not be
        // overtaken by an error that the peer's first request causes.
        try (var _ = lock.hold()) {
            if (!connected && !queuePair.isFailing()) {
                establish(acceptedPeer != null ? acceptedPeer : agreedBy(requireNonNull(id), event));
            }
        }
    }

    private void handle(RdmaCmId current, RdmaCmEvent event) throws ErrnoException {
        if (event.type() == RdmaCma.RDMA_CM_EVENT_ADDR_ERROR && event.status() == -Libc.ETIMEDOUT) {
            resolveAddress(current);
            return;
        }
        switch (event.type()) {
            case RdmaCma.RDMA_CM_EVENT_ADDR_RESOLVED -> {
                if (current.isOn(deviceName)) {
                    timeoutMessage = "No route was resolved";
                    current.resolveRoute(timeoutMillis());
                } else {
                    onFailure(RdmaCmFailures.addressMoved(summary(), deviceName, current));
                }
            }
            case RdmaCma.RDMA_CM_EVENT_ROUTE_RESOLVED -> {
                timeoutMessage = "The request got no answer";
                current.connect(queuePair.number(), options, privateData);
            }
            // For a queue pair that librdmacm does not own, this is how InfiniBand's REP arrives.
            case RdmaCma.RDMA_CM_EVENT_CONNECT_RESPONSE -> {
                ConnectionParameters agreed = agreedBy(current, event);
                queuePair.modifyToRts(current, agreed.outboundReadDepth(), agreed.inboundReadDepth());
                current.establish();
                establish(agreed);
            }
            case RdmaCma.RDMA_CM_EVENT_ADDR_ERROR,
                    RdmaCma.RDMA_CM_EVENT_ROUTE_ERROR,
                    RdmaCma.RDMA_CM_EVENT_CONNECT_ERROR,
                    RdmaCma.RDMA_CM_EVENT_UNREACHABLE,
                    RdmaCma.RDMA_CM_EVENT_REJECTED,
                    RdmaCma.RDMA_CM_EVENT_DISCONNECTED,
                    RdmaCma.RDMA_CM_EVENT_ADDR_CHANGE,
                    RdmaCma.RDMA_CM_EVENT_DEVICE_REMOVAL -> {
                try (var _ = lock.hold()) {
                    if (!connected && !queuePair.isFailing()) {
                        queuePair.onRejectData(event.privateData());
                    }
                    queuePair.fail(RdmaCmFailures.of(event, queuePair.peerName(), connected || isPassive()));
                }
            }
            default -> {}
        }
    }

    /** What the active side has agreed with the server, given the event for its reply. */
    private ConnectionParameters agreedBy(RdmaCmId current, RdmaCmEvent event) {
        int outbound = options.outboundReadDepth();
        int inbound = options.inboundReadDepth();
        if (!quirks.omitsReadDepthsInReply()) {
            boolean swapped = quirks.swapsReadDepthsInReply();
            outbound = Math.min(outbound, swapped ? event.inboundReadDepth() : event.outboundReadDepth());
            inbound = Math.min(inbound, swapped ? event.outboundReadDepth() : event.inboundReadDepth());
        }
        return new ConnectionParameters(
                current.localAddress(), queuePair.peer().address(), event.privateData(), outbound, inbound);
    }

    @Override
    public void onDeadline() {
        try (var _ = lock.hold()) {
            if (!connected) {
                queuePair.fail(Failure.of(
                        Cause.PEER_UNREACHABLE,
                        summary(),
                        timeoutMessage + " within " + Timeouts.describe(timeout) + "."));
            }
        }
    }

    @Override
    public void onFailure(Failure failure) {
        try (var _ = lock.hold()) {
            queuePair.fail(failure);
        }
    }

    private boolean isPassive() {
        return acceptedPeer != null;
    }

    private String summary() {
        return (isPassive() ? "Accepting " : "Connecting to ") + queuePair.peerName() + " failed";
    }

    private int timeoutMillis() {
        return Math.clamp(TimeUnit.NANOSECONDS.toMillis(timeout), 1, 60_000);
    }

    /** On iWARP this must come before the queue pair moves to the error state, or the peer sees a TCP reset. */
    public void disconnect() {
        if (connected) {
            requireNonNull(id).disconnect();
        }
    }

    /** It must be the last of the connection's tasks that does anything. */
    public void destroy() {
        eventThread.cancelDeadline(this);
        RdmaCmId current = id;
        if (current != null) {
            current.destroy();
        }
    }
}
