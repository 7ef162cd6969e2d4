package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cm.ConnectableQueuePair;
import dev.verbena.ibverbs.cm.RdmaCmConnection;
import dev.verbena.ibverbs.cm.RdmaCmId;
import dev.verbena.ibverbs.cm.RdmaCmSettings;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.wq.IbvSendQueue;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.QueuePairStateMachine;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.sync.LockCondition;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair as the API sees it. It assembles the parts, takes the group's lock, and passes each call to its part.
 */
public final class IbvQueuePair implements ConnectableQueuePair {
    /** An error completion raises no event, so a wait for a change of state polls the send side this often. */
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final QueuePairOptions options;
    private final QueuePairGroup group;
    private final QueuePairStateMachine state;
    private final WorkQueues queues;
    private final NativeQueuePair qp;
    private final RdmaCmConnection connection;
    private final QueuePairErrorHandler errors;
    private final IbvPort port;
    private final DeviceCounters counters;
    private final LockCondition stateChanged;
    private String peerName;

    /** The caller holds the group's lock. */
    public IbvQueuePair(DeviceServices device, RdmaCmSettings cmSettings, QueuePairSetup setup) throws RdmaException {
        device.eventThread().checkRunning();
        options = setup.options();
        group = setup.group();
        port = device.port();
        counters = device.counters();
        stateChanged = new LockCondition(group.lock());
        peerName = options.queueKey().isPresent() ? "a datagram's peer" : "no peer";
        state = new QueuePairStateMachine(setup.owner(), options, device.events(), new StateDriver());
        queues = WorkQueues.create(setup, port, state, this::peerName);
        qp = new NativeQueuePair(device.port(), device.eventThread(), options);
        connection = new RdmaCmConnection(this, group.lock(), options, device, cmSettings);
        errors = new QueuePairErrorHandler(device, group, state, queues, qp, connection, this::peerName);
        qp.create(setup, errors);
        group.add(new WorkCompletionHandler(qp.number(), device.port().quirks(), state, queues, errors));
    }

    @Override
    public boolean postSends(WorkList requests) {
        try (var _ = group.hold()) {
            Failures.checkTakesSends(state.state());
            if (!queues.postedSends().hasRoomFor(requests)) {
                return false;
            }
            if (IbvSendQueue.usesBoundWindow(requests)) {
                // The peer may have invalidated the window, which only a receive's completion would show.
                queues.receiveCq().drain();
            }
            long firstWrId = queues.postedSends().record(requests);
            if (qp.isDestroyed()) {
                state.flushLatePosts();
            } else if (!errors.isAwaitingErrorEvent()) {
                checkPost(queues.sendQueue().post(requests, firstWrId, qp.pointer()));
            }
            return true;
        }
    }

    @Override
    public boolean postReceives(WorkList requests) {
        try (var _ = group.hold()) {
            Failures.checkTakesReceives(state.state());
            if (!queues.receiveQueue().record(requests)) {
                return false;
            }
            if (qp.isDestroyed()) {
                state.flushLatePosts();
            } else if (!errors.isAwaitingErrorEvent()) {
                checkPost(queues.receiveQueue().post(qp.pointer()));
            }
            return true;
        }
    }

    private void checkPost(@Nullable Fault fault) {
        if (fault != null) {
            errors.onPostFailed(fault);
        }
    }

    @Override
    public GrantHandle createGrant() throws RdmaException {
        try (var _ = group.hold()) {
            return queues.grants().create();
        }
    }

    @Override
    public void beginConnect(InetSocketAddress address, byte[] privateData, long timeout) {
        try (var _ = group.hold()) {
            if (state.state() == QueuePair.State.INIT) {
                connection.connect(address, privateData, timeout);
            }
        }
    }

    @Override
    public void modify(QueuePair.State next, QueuePairAttributes attributes) throws RdmaException {
        try (var _ = group.hold()) {
            state.checkNotFailed();
            try {
                if (next == QueuePair.State.READY_TO_RECEIVE) {
                    qp.modifyToRtr(attributes);
                    onReadyToReceive(attributes);
                } else {
                    qp.modifyToRts(attributes);
                    state.onEstablished(state.peer());
                }
            } catch (ErrnoException e) {
                throw e.failure("Moving queue pair " + number() + " to " + next + " failed", Cause.BAD_ADDRESS_CONFIG)
                        .toException();
            }
        }
    }

    private void onReadyToReceive(QueuePairAttributes attributes) {
        PortAddress remote = attributes.remotePort().orElseThrow();
        peerName = "queue pair " + attributes.remoteQueuePair().orElseThrow() + " at " + remote;
        state.onReadyToReceive(new ConnectionParameters(
                port.udpAddressOf(port.address()),
                port.udpAddressOf(remote),
                new byte[0],
                options.outboundReadDepth(),
                options.inboundReadDepth()));
    }

    @Override
    public boolean awaitLeaving(QueuePair.State current, long timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout;
        try (var _ = group.hold()) {
            for (long left = timeout; state() == current && left > 0; left = deadline - System.nanoTime()) {
                stateChanged.await(Math.min(left, POLL_INTERVAL_NANOS));
                if (state() == current && !queues.postedSends().isIdle()) {
                    queues.sendCq().drain();
                }
            }
            return state() != current;
        }
    }

    @Override
    public void disconnect(Failure reason) {
        try (var _ = group.hold()) {
            errors.fail(reason);
        }
    }

    @Override
    public int number() {
        return qp.number();
    }

    @Override
    public QueuePair.State state() {
        return state.state();
    }

    @Override
    public ConnectionParameters peer() {
        return state.peer();
    }

    @Override
    public @Nullable Failure failure() {
        try (var _ = group.hold()) {
            return state.failure();
        }
    }

    @Override
    public Map<String, Long> readCounters() {
        try (var _ = group.hold()) {
            return state.readCounters();
        }
    }

    @Override
    public void close() {
        try (var _ = group.hold()) {
            state.onClosed();
        }
    }

    @Override
    public RdmaCmConnection connection() {
        return connection;
    }

    @Override
    public String peerName() {
        return peerName;
    }

    @Override
    public boolean isFailing() {
        return state.hasFailed();
    }

    @Override
    public void onConnecting(InetSocketAddress peer) {
        peerName = Addresses.format(peer);
        state.onConnecting(peer);
    }

    @Override
    public void onRejectData(byte[] privateData) {
        state.onRejectData(privateData);
    }

    @Override
    public void modifyToRts(RdmaCmId id, int outboundReadDepth, int inboundReadDepth) throws ErrnoException {
        qp.modifyToRts(id, outboundReadDepth, inboundReadDepth);
    }

    @Override
    public void onEstablished(ConnectionParameters peer) {
        state.onEstablished(peer);
    }

    @Override
    public void fail(Failure reason) {
        errors.fail(reason);
    }

    private final class StateDriver implements QueuePairStateMachine.Driver {
        /** An error completion that is already in the queue came first, and says more than any event. */
        @Override
        public void pollErrors() {
            queues.drainCompletionQueues();
        }

        @Override
        public void stop(Failure reason) {
            errors.stop();
        }

        @Override
        public int flush(long failedRequest, long failedReceive, Status status) {
            return queues.flush(failedRequest, failedReceive, status);
        }

        @Override
        public void count(QueuePairStateMachine.Counter counter, int amount) {
            counters.add(counter, amount);
        }

        @Override
        public void onStateChanged() {
            stateChanged.signalAll();
        }
    }
}
