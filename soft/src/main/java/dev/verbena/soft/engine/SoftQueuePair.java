package dev.verbena.soft.engine;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RemoteAccess;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.ServiceAddress;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.QueuePairStateMachine;
import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.InfinibandCodes;
import dev.verbena.verbs.sync.LockCondition;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue pair of any software transport. It joins the queues, the state machine and the transport. */
public final class SoftQueuePair implements QueuePairHandle, QueuePairContext {
    /** A last step of an active open, which may fail it. */
    public interface ReadyCheck {
        void check(InetSocketAddress peer) throws Fault;
    }

    final QueuePair owner;
    private final SoftDevice device;
    private final int number;
    private final QueuePairOptions options;
    private final ProgressGroup group;
    private final List<SoftCompletionQueue> completionRings;
    private final SendQueue sends;
    private final Doorbell doorbell;
    private final ReceiveRing receiveRing;
    private final ReceiveQueue receives;
    private final int minRnrTimer;
    private final RemoteAccess remoteAccess;
    private final Counters counters;
    private final LockCondition stateChanged;
    private final QueuePairStateMachine state;
    private @Nullable QueuePairTransport transport;
    private ReadyCheck readyCheck = _ -> {};

    SoftQueuePair(
            QueuePair owner,
            SoftDevice device,
            SoftProtectionDomain domain,
            int number,
            SoftCompletionQueue sendCompletions,
            SoftCompletionQueue receiveCompletions,
            @Nullable ReceiveRing shared,
            QueuePairOptions options) {
        this.owner = owner;
        this.device = device;
        this.number = number;
        this.options = options;
        group = sendCompletions.group;
        completionRings = List.of(sendCompletions, receiveCompletions);
        counters = new Counters(group.counters());
        stateChanged = group.newCondition();
        state = new QueuePairStateMachine(owner, options, device.events(), new StateDriver());
        remoteAccess = new RemoteAccess(domain, device.regions(), device.keys(), group, this::returnLentMemory);
        sends = new SendQueue(this, sendCompletions.sinkOf(this), options);
        doorbell = new Doorbell(this);
        receiveRing = shared != null ? shared : new ReceiveRing(options.receiveDepth(), options.scatterEntries());
        receives = new ReceiveQueue(
                this, receiveCompletions.sinkOf(this), receiveRing, receiveRing, receiveRing.newSlot(), shared != null);
        minRnrTimer = InfinibandCodes.notReadyCode(options.retries().notReadyDelay());
    }

    @Override
    public ProgressGroup group() {
        return group;
    }

    public QueuePairOptions options() {
        return options;
    }

    @Override
    public SendQueue sends() {
        return sends;
    }

    @Override
    public ReceiveQueue receives() {
        return receives;
    }

    @Override
    public RemoteAccess remoteAccess() {
        return remoteAccess;
    }

    public @Nullable QueuePairTransport transport() {
        return transport;
    }

    @Override
    public Counters counters() {
        return counters;
    }

    /** The API has rights only for regions and grants. */
    @Override
    public int remoteRights() {
        return AccessFlags.REMOTE_READ | AccessFlags.REMOTE_WRITE | AccessFlags.REMOTE_ATOMIC;
    }

    @Override
    public @Nullable InetSocketAddress peerAddress() {
        return state.peer().address();
    }

    @Override
    public Retries retries() {
        return options.retries();
    }

    @Override
    public int minRnrTimer() {
        return minRnrTimer;
    }

    @Override
    public int queueKey() {
        return options.queueKey().orElseThrow();
    }

    @Override
    public boolean usesKeepAlive() {
        return true;
    }

    @Override
    public boolean isLoopback() {
        return false;
    }

    @Override
    public void runLocally(long number) throws Fault {
        sends.runLocally(number);
    }

    /** A transport has begun to connect or accept. */
    public void connecting(InetSocketAddress address, @Nullable QueuePairTransport transport) {
        state.onConnecting(address);
        this.transport = transport;
    }

    public void setReadyCheck(ReadyCheck check) {
        readyCheck = check;
    }

    /** A transport calls this when the passive side has accepted, before it sends its RTU or RTR. */
    public void checkReady(InetSocketAddress address) throws Fault {
        readyCheck.check(address);
    }

    public void established(ConnectionParameters peer, QueuePairTransport transport) {
        state.onEstablished(peer);
        this.transport = transport;
    }

    /** The first step of connecting by hand. The second is {@link #established}. */
    public void readyToReceive(ConnectionParameters peer, QueuePairTransport transport) {
        state.onReadyToReceive(peer);
        this.transport = transport;
    }

    /** Sets the transport of a queue pair for datagrams, which is ready to send from the start. */
    public void useDatagrams(QueuePairTransport transport) {
        this.transport = transport;
    }

    public void rejected(Failure failure, byte[] privateData) {
        state.onRejectData(privateData);
        fail(Fault.of(failure));
    }

    @Override
    public void fail(Fault fault) {
        state.fail(fault);
    }

    /**
     * Queues the requests without starting them, and fails the queue pair with the first of them at fault. The send
     * queue must have room for them.
     */
    public void postAndFail(WorkList requests, Status status, int vendorError, String fact) {
        group.heldPosts().send();
        long first = sends.posted();
        if (!sends.post(requests)) {
            throw new IllegalStateException("The send queue has no room for " + requests.size() + " requests");
        }
        Failure reason = sends.requestFault(first, status, status.cause(), fact).failure();
        fail(Fault.of(reason.withVendorError(vendorError)).blameRequest(first));
    }

    void returnLentMemory() {
        if (transport != null) {
            transport.returnLentMemory();
        }
    }

    @Override
    public boolean postSends(WorkList requests) {
        group.lock();
        try {
            Failures.checkTakesSends(state());
            long first = sends.posted();
            if (!sends.post(requests)) {
                group.heldPosts().send();
                return false;
            }
            if (transport != null) {
                doorbell.ring(first);
            } else {
                state.flushLatePosts();
            }
            return true;
        } finally {
            group.unlock();
        }
    }

    @Override
    public boolean postReceives(WorkList requests) {
        group.lock();
        try {
            Failures.checkTakesReceives(state());
            boolean posted = receiveRing.postReceives(requests);
            if (state.hasFailed()) {
                state.flushLatePosts();
            }
            return posted;
        } finally {
            group.unlock();
        }
    }

    @Override
    public GrantHandle createGrant() throws RdmaException {
        group.lock();
        try {
            return remoteAccess.add();
        } finally {
            group.unlock();
        }
    }

    @Override
    public void beginConnect(InetSocketAddress address, byte[] privateData, long timeout) {
        beginActiveOpen(() -> device.transport().connect(this, address, privateData, timeout));
    }

    @Override
    public void beginConnect(ServiceAddress service, byte[] privateData, long timeout) {
        beginActiveOpen(() -> device.infiniband().connect(this, service, privateData, timeout));
    }

    private void beginActiveOpen(Runnable connect) {
        group.run(() -> {
            if (state() == QueuePair.State.INIT) {
                connect.run();
            }
        });
    }

    @Override
    public void modify(QueuePair.State next, QueuePairAttributes attributes) throws RdmaException {
        group.lock();
        try {
            state.checkNotFailed();
            device.infiniband().modify(this, next, attributes);
        } finally {
            group.unlock();
        }
    }

    @Override
    public boolean awaitLeaving(QueuePair.State current, long timeout) throws InterruptedException {
        long deadline = group.now() + timeout;
        group.sendHeldPosts();
        group.lock();
        try {
            while (state() == current && group.now() < deadline) {
                group.await(stateChanged, deadline);
            }
            return state() != current;
        } finally {
            group.unlock();
        }
    }

    @Override
    public void disconnect(Failure reason) {
        group.run(() -> {
            group.heldPosts().send();
            fail(Fault.of(reason));
        });
    }

    @Override
    public int number() {
        return number;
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
        group.lock();
        try {
            return state.failure();
        } finally {
            group.unlock();
        }
    }

    @Override
    public Map<String, Long> readCounters() {
        Map<String, Long> totals = new LinkedHashMap<>();
        group.run(() -> counters.addTo(totals));
        return totals;
    }

    /** Joins its completion queues, which fail it if they overrun. */
    void attach() throws RdmaException {
        group.lock();
        try {
            for (SoftCompletionQueue ring : completionRings) {
                ring.checkUsable();
            }
            completionRings.forEach(ring -> ring.attach(this));
            if (options.queueKey().isPresent()) {
                device.infiniband().openDatagrams(this);
            }
        } finally {
            group.unlock();
        }
    }

    @Override
    public void close() {
        group.run(() -> {
            completionRings.forEach(ring -> ring.detach(this));
            state.onClosed();
        });
        device.queuePairNumbers().release(number);
    }

    private final class StateDriver implements QueuePairStateMachine.Driver {
        @Override
        public void stop(Failure reason) {
            QueuePairTransport stopping = transport;
            transport = null;
            if (stopping != null) {
                stopping.end(reason.cause() == Cause.DISCONNECTED);
            }
        }

        @Override
        public int flush(long failedRequest, long failedReceive, Status status) {
            return sends.flush(failedRequest, status) + receives.flush(failedReceive, status);
        }

        @Override
        public void count(QueuePairStateMachine.Counter counter, int amount) {
            counters.add(
                    switch (counter) {
                        case REQUESTS_FLUSHED -> Counter.REQUESTS_FLUSHED;
                        case FAULTS -> Counter.FAULTS;
                        case CONNECTIONS_ESTABLISHED -> Counter.CONNECTIONS_ESTABLISHED;
                        case CONNECTS_FAILED -> Counter.CONNECTS_FAILED;
                    },
                    amount);
        }

        @Override
        public void onStateChanged() {
            group.signalAll(stateChanged);
        }
    }
}
