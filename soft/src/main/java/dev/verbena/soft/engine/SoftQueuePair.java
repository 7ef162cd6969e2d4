package dev.verbena.soft.engine;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RemoteAccess;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ServiceAddress;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.Ending;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.sync.LockCondition;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue pair's state and first fault, for every software transport. */
public final class SoftQueuePair implements QueuePairHandle {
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
    private final ReceiveQueue receives;
    private final RemoteAccess remoteAccess;
    private final Counters counters;
    private final LockCondition stateChanged;
    private volatile QueuePair.State state = QueuePair.State.INIT;
    private volatile Peer peer = Peer.NONE;
    private @Nullable QueuePairTransport transport;
    private @Nullable Failure failure;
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
        remoteAccess = new RemoteAccess(domain, device.regions(), device.keys(), group, this::returnLentMemory);
        sends = new SendQueue(this, sendCompletions, options);
        receives = new ReceiveQueue(this, receiveCompletions, shared, options);
    }

    public ProgressGroup group() {
        return group;
    }

    public QueuePairOptions options() {
        return options;
    }

    public SendQueue sends() {
        return sends;
    }

    public ReceiveQueue receives() {
        return receives;
    }

    public RemoteAccess remoteAccess() {
        return remoteAccess;
    }

    public @Nullable QueuePairTransport transport() {
        return transport;
    }

    public Counters counters() {
        return counters;
    }

    /** A transport has begun to connect or accept. */
    public void connecting(InetSocketAddress address, @Nullable QueuePairTransport transport) {
        this.transport = transport;
        peer = new Peer(null, address, new byte[0], 0, 0);
        enter(QueuePair.State.CONNECTING);
    }

    public void setReadyCheck(ReadyCheck check) {
        readyCheck = check;
    }

    /** A transport calls this when the passive side has accepted, before it sends its RTU or RTR. */
    public void checkReady(InetSocketAddress address) throws Fault {
        readyCheck.check(address);
    }

    public void established(Peer peer, QueuePairTransport transport) {
        this.peer = peer;
        this.transport = transport;
        counters.increment(Counter.CONNECTIONS_ESTABLISHED);
        enter(QueuePair.State.READY_TO_SEND);
        raise(AsyncEvent.Kind.ESTABLISHED);
    }

    /** Sets the transport and the next state of a queue pair that does not use the connection manager. */
    public void ready(QueuePair.State next, Peer peer, QueuePairTransport transport) {
        this.peer = peer;
        this.transport = transport;
        enter(next);
    }

    public void rejected(Failure failure, byte[] privateData) {
        peer = new Peer(null, peer.address(), privateData, 0, 0);
        fail(Fault.of(failure));
    }

    /** Stops the queue pair and flushes it. Only the first fault counts. */
    public void fail(Fault fault) {
        if (failure != null) {
            return;
        }
        failure = fault.failure();
        boolean orderly = failure.cause() == Cause.DISCONNECTED;
        QueuePairTransport stopping = transport;
        transport = null;
        if (stopping != null) {
            stopping.end(orderly);
        }
        sends.flush(fault.request(), fault.requestStatus());
        receives.flush(fault.receiveStatus());
        QueuePair.State before = state;
        enter(QueuePair.State.ERROR);
        announce(fault, before);
    }

    /**
     * Queues the requests without starting them, and fails the queue pair with the first of them at fault. The send
     * queue must have room for them.
     */
    public void postAndFail(WorkList requests, Status status, int vendorError, String fact) {
        long first = sends.posted();
        if (!sends.post(requests)) {
            throw new IllegalStateException("The send queue has no room for " + requests.size() + " requests");
        }
        Failure reason = sends.requestFault(first, status, status.cause(), fact).failure();
        fail(Fault.of(reason.withVendorError(vendorError)).blameRequest(first));
    }

    private void announce(Fault fault, QueuePair.State before) {
        Ending ending = new Ending(before, fault.failure());
        if (ending.isFailedConnect()) {
            counters.increment(Counter.CONNECTS_FAILED);
        } else if (ending.isFault()) {
            counters.increment(Counter.FAULTS);
        }
        ending.events(fault.event(), options).forEach(this::raise);
    }

    private void raise(AsyncEvent.Kind kind) {
        device.events().raise(kind, owner, currentFailure());
    }

    private void enter(QueuePair.State next) {
        state = next;
        group.signalAll(stateChanged);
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
            Failures.checkTakesSends(state);
            if (!sends.post(requests)) {
                return false;
            }
            if (transport != null) {
                transport.transmit();
            } else {
                sends.flush(Fault.NO_REQUEST, Status.WR_FLUSH_ERR);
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
            Failures.checkTakesReceives(state);
            boolean posted = receives.post(requests);
            if (failure != null) {
                receives.flush(Status.WR_FLUSH_ERR);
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
            if (state == QueuePair.State.INIT) {
                connect.run();
            }
        });
    }

    @Override
    public void modify(QueuePair.State next, QueuePairAttributes attributes) throws RdmaException {
        group.lock();
        try {
            if (failure != null) {
                throw failure.toException();
            }
            device.infiniband().modify(this, next, attributes);
        } finally {
            group.unlock();
        }
    }

    @Override
    public boolean awaitLeaving(QueuePair.State current, long timeout) throws InterruptedException {
        long deadline = group.now() + timeout;
        group.lock();
        try {
            while (state == current && group.now() < deadline) {
                group.await(stateChanged, deadline);
            }
            return state != current;
        } finally {
            group.unlock();
        }
    }

    @Override
    public void disconnect(Failure reason) {
        group.run(() -> fail(Fault.of(reason)));
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public QueuePair.State state() {
        return state;
    }

    @Override
    public Peer peer() {
        return peer;
    }

    @Override
    public @Nullable Failure failure() {
        group.lock();
        try {
            return currentFailure();
        } finally {
            group.unlock();
        }
    }

    private @Nullable Failure currentFailure() {
        return failure == null ? null : failure.withFlushed(counters.get(Counter.REQUESTS_FLUSHED));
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
            enter(QueuePair.State.CLOSED);
        });
        device.queuePairNumbers().release(number);
    }
}
