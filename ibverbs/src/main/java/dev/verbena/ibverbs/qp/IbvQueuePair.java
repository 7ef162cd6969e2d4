package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cm.ConnectableQueuePair;
import dev.verbena.ibverbs.cm.RdmaCmConnection;
import dev.verbena.ibverbs.cm.RdmaCmId;
import dev.verbena.ibverbs.cm.RdmaCmSettings;
import dev.verbena.ibverbs.control.SerialTasks;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.wq.IbvSendQueue;
import dev.verbena.verbs.Capability;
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

    private final DeviceServices device;
    private final QueuePairOptions options;
    private final QueuePairGroup group;
    private final QueuePairStateMachine state;
    private final WorkQueues queues;
    private final NativeQueuePair qp;
    private final RdmaCmConnection connection;
    private final QueuePairErrorHandler errors;
    private final IbvPort port;
    private final boolean windows;
    private final DeviceCounters counters;
    private final LockCondition stateChanged;
    private final WorkCompletionHandler completions;
    private volatile String peerName;

    public IbvQueuePair(DeviceServices device, RdmaCmSettings cmSettings, QueuePairSetup setup) throws RdmaException {
        this.device = device;
        options = setup.options();
        group = setup.group();
        port = device.port();
        windows = port.has(Capability.MEMORY_WINDOWS);
        counters = device.counters();
        stateChanged = new LockCondition(group.lock());
        peerName = options.queueKey().isPresent() ? "a datagram's peer" : "no peer";
        state = new QueuePairStateMachine(setup.owner(), options, device.events(), new StateDriver());
        queues = WorkQueues.create(setup, port, state, this::peerName);
        qp = new NativeQueuePair(device.port(), device.eventThread(), options);
        SerialTasks tasks = new SerialTasks(device.controlThreads());
        connection = new RdmaCmConnection(this, group.lock(), tasks, options, device, cmSettings);
        errors = new QueuePairErrorHandler(
                device,
                group,
                state,
                queues,
                this::peerName,
                flush -> new QueuePairTeardown(device, group, queues, qp, connection, tasks, flush));
        qp.create(setup, errors);
        completions = new WorkCompletionHandler(qp.number(), port.quirks(), state, queues, errors);
        try (var _ = group.hold()) {
            queues.receiveQueue().attach(errors);
            group.add(completions);
        }
        finishCreation();
    }

    /** These steps need the queue pair to be in its group, where a poll or a failing device finds it. */
    private void finishCreation() throws RdmaException {
        try {
            device.eventThread().checkRunning();
            if (options.queueKey().isPresent()) {
                // From RTR on, a datagram can take a shared receive.
                qp.modifyToRtsForDatagrams();
            }
        } catch (RdmaException e) {
            // The program never gets this queue pair. It is closed first, so that its teardown raises no event.
            close();
            disconnect(e.failure());
            throw e;
        }
    }

    @Override
    public boolean postSends(WorkList requests) {
        if (!windows && IbvSendQueue.hasGrantOrRevoke(requests)) {
            return postWithRegistrations(requests);
        }
        try (var _ = group.hold()) {
            return post(requests);
        }
    }

    /** With no windows, a revoke deregisters memory. That is done before the requests behind it can tell the peer. */
    private boolean postWithRegistrations(WorkList requests) {
        queues.grants().change(() -> {
            if (canPost(requests)) {
                IbvSendQueue.revokeRegistrations(requests);
            }
        });
        try (var _ = group.hold()) {
            return post(requests);
        } finally {
            queues.grants().freePending();
        }
    }

    private boolean canPost(WorkList requests) {
        Failures.checkTakesSends(state.state());
        return queues.postedSends().hasRoomFor(requests);
    }

    private boolean post(WorkList requests) {
        if (!canPost(requests)) {
            return false;
        }
        if (IbvSendQueue.usesBoundWindow(requests)) {
            // The peer may have invalidated the window, which only a receive's completion would show.
            queues.receiveCq().drain();
        }
        long firstWrId = queues.postedSends().record(requests);
        if (errors.hasFlushed()) {
            state.flushLatePosts();
        } else if (errors.isWorking()) {
            checkPost(queues.sendQueue().post(requests, firstWrId, qp.pointer()));
        }
        return true;
    }

    @Override
    public boolean postReceives(WorkList requests) {
        try (var _ = group.hold()) {
            Failures.checkTakesReceives(state.state());
            if (!queues.receiveQueue().record(requests)) {
                return false;
            }
            if (errors.hasFlushed()) {
                state.flushLatePosts();
                queues.receiveQueue().close();
            } else if (errors.isWorking()) {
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
        return queues.grants().create();
    }

    @Override
    public void beginConnect(InetSocketAddress address, byte[] privateData, long timeout) {
        try (var _ = group.hold()) {
            if (state.state() != QueuePair.State.INIT) {
                return;
            }
            if (isFailing()) {
                // The failure does not show before the flush, and finishConnect waits for that only in this state.
                onConnecting(address);
            } else {
                connection.connect(address, privateData, timeout);
            }
        }
    }

    @Override
    public void modify(QueuePair.State next, QueuePairAttributes attributes) throws RdmaException {
        boolean toRtr = next == QueuePair.State.READY_TO_RECEIVE;
        ErrnoException refusal = null;
        try {
            if (toRtr) {
                qp.modifyToRtr(attributes);
            } else {
                qp.modifyToRts(attributes);
            }
        } catch (ErrnoException e) {
            refusal = e;
        }
        PortAddress local = device.portAddress();
        try (var _ = group.hold()) {
            errors.awaitFlush();
            state.checkNotFailed();
            if (refusal != null) {
                throw refusal.failure(
                                "Moving queue pair " + number() + " to " + next + " failed", Cause.BAD_ADDRESS_CONFIG)
                        .toException();
            }
            if (toRtr) {
                onReadyToReceive(local, attributes);
            } else {
                state.onEstablished(state.peer());
            }
        }
    }

    private void onReadyToReceive(PortAddress local, QueuePairAttributes attributes) {
        PortAddress remote = attributes.remotePort().orElseThrow();
        peerName = "queue pair " + attributes.remoteQueuePair().orElseThrow() + " at " + remote;
        state.onReadyToReceive(new ConnectionParameters(
                port.udpAddressOf(local),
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
        errors.failAndWait(Fault.of(reason));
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
            return errors.hasFlushed() ? state.failure() : null;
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
        if (state.state() == QueuePair.State.CONNECTING) {
            state.onEstablished(peer);
            completions.reportEarlyReceives();
        }
    }

    @Override
    public void fail(Failure reason) {
        errors.fail(Fault.of(reason));
    }

    private final class StateDriver implements QueuePairStateMachine.Driver {
        /** The teardown has done that before the state machine is asked to fail. */
        @Override
        public void stop(Failure reason) {}

        @Override
        public int flush(long failedRequest, long failedReceive, Status status) {
            completions.reportEarlyReceives();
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
