package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cm.ConnectableQueuePair;
import dev.verbena.ibverbs.cm.RdmaCmConnection;
import dev.verbena.ibverbs.cm.RdmaCmId;
import dev.verbena.ibverbs.cm.RdmaCmSettings;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.wq.IbvSendQueue;
import dev.verbena.ibverbs.wq.QueuePairFault;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.support.Failures;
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

    /** The caller holds the group's lock. */
    public IbvQueuePair(DeviceServices device, RdmaCmSettings cmSettings, QueuePairSetup setup) throws RdmaException {
        device.eventThread().checkRunning();
        options = setup.options();
        group = setup.group();
        state = new QueuePairStateMachine(setup.owner(), options, group, device.events(), device.counters());
        queues = WorkQueues.create(setup, device.port(), state);
        qp = new NativeQueuePair(device.port(), device.eventThread(), options);
        connection = new RdmaCmConnection(this, group, options, device, cmSettings);
        errors = new QueuePairErrorHandler(device, group, state, queues, qp, connection);
        qp.create(setup, errors);
        group.add(new WorkCompletionHandler(qp.number(), device.port().quirks(), state, queues, errors));
    }

    @Override
    public boolean postSends(WorkList requests) {
        synchronized (group) {
            Failures.checkTakesSends(state.state());
            if (!queues.sendSlots().hasRoomFor(requests)) {
                return false;
            }
            if (IbvSendQueue.usesBoundWindow(requests)) {
                // The peer may have invalidated the window, which only a receive's completion would show.
                queues.receiveCq().drain();
            }
            long firstWrId = queues.sendSlots().record(requests);
            if (qp.isDestroyed()) {
                errors.flushLatePosts();
            } else if (!errors.isAwaitingErrorEvent()) {
                checkPost(queues.sendQueue().post(requests, firstWrId, qp.pointer()));
            }
            return true;
        }
    }

    @Override
    public boolean postReceives(WorkList requests) {
        synchronized (group) {
            Failures.checkTakesReceives(state.state());
            if (!queues.receiveQueue().record(requests)) {
                return false;
            }
            if (qp.isDestroyed()) {
                errors.flushLatePosts();
            } else if (!errors.isAwaitingErrorEvent()) {
                checkPost(queues.receiveQueue().post(qp.pointer()));
            }
            return true;
        }
    }

    private void checkPost(@Nullable QueuePairFault fault) {
        if (fault != null) {
            errors.onPostFailed(fault);
        }
    }

    @Override
    public GrantHandle createGrant() throws RdmaException {
        synchronized (group) {
            return queues.grants().create();
        }
    }

    @Override
    public void beginConnect(InetSocketAddress address, byte[] privateData, long timeout) {
        synchronized (group) {
            if (state.state() == QueuePair.State.INIT) {
                connection.connect(address, privateData, timeout);
            }
        }
    }

    @Override
    public void modify(QueuePair.State next, QueuePairAttributes attributes) throws RdmaException {
        synchronized (group) {
            state.checkNotFailed();
            try {
                if (next == QueuePair.State.READY_TO_RECEIVE) {
                    qp.modifyToRtr(attributes);
                    state.onReadyToReceive(attributes);
                } else {
                    qp.modifyToRts(attributes);
                    state.onEstablished(
                            new Peer(null, null, new byte[0], options.outboundReadDepth(), options.inboundReadDepth()));
                }
            } catch (ErrnoException e) {
                throw e.failure("Moving queue pair " + number() + " to " + next + " failed", Cause.BAD_ADDRESS_CONFIG)
                        .toException();
            }
        }
    }

    @Override
    public boolean awaitLeaving(QueuePair.State current, long timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout;
        synchronized (group) {
            for (long left = timeout; state() == current && left > 0; left = deadline - System.nanoTime()) {
                TimeUnit.NANOSECONDS.timedWait(group, Math.min(left, POLL_INTERVAL_NANOS));
                if (state() == current && !queues.sendSlots().isIdle()) {
                    queues.sendCq().drain();
                }
            }
            return state() != current;
        }
    }

    @Override
    public void disconnect(Failure reason) {
        synchronized (group) {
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
    public Peer peer() {
        return state.peer();
    }

    @Override
    public @Nullable Failure failure() {
        synchronized (group) {
            return state.failure();
        }
    }

    @Override
    public Map<String, Long> readCounters() {
        synchronized (group) {
            return Map.of("requests_flushed", state.flushed());
        }
    }

    @Override
    public void close() {
        synchronized (group) {
            state.onClosed();
        }
    }

    @Override
    public RdmaCmConnection connection() {
        return connection;
    }

    @Override
    public String peerName() {
        return state.peerName();
    }

    @Override
    public boolean isFailing() {
        return state.isFailing();
    }

    @Override
    public void onConnecting(InetSocketAddress peer) {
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
    public void onEstablished(Peer peer) {
        state.onEstablished(peer);
    }

    @Override
    public void fail(Failure reason) {
        errors.fail(reason);
    }
}
