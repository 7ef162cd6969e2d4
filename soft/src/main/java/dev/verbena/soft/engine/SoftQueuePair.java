package dev.verbena.soft.engine;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A queue pair's state and first fault, for every software transport. */
public final class SoftQueuePair implements QueuePairHandle {
    final QueuePair owner;
    final Domain domain;
    private final int number;
    private final QueuePairOptions options;
    private final ProgressGroup group;
    private final List<CompletionRing> completionRings;
    private final SendQueue sends;
    private final ReceiveQueue receives;
    private final RemoteAccess remoteAccess;
    private final Counters counters;
    private final LockCondition stateChanged;
    private volatile QueuePair.State state = QueuePair.State.INIT;
    private volatile Peer peer = Peer.NONE;
    private @Nullable Link link;
    private @Nullable Failure failure;

    SoftQueuePair(
            QueuePair owner,
            Domain domain,
            int number,
            CompletionRing sendCompletions,
            CompletionRing receiveCompletions,
            @Nullable ReceiveRing shared,
            QueuePairOptions options) {
        this.owner = owner;
        this.domain = domain;
        this.number = number;
        this.options = options;
        group = sendCompletions.group;
        completionRings = List.of(sendCompletions, receiveCompletions);
        counters = new Counters(group.counters());
        stateChanged = group.newCondition();
        remoteAccess = new RemoteAccess(domain);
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

    public @Nullable Link link() {
        return link;
    }

    public Counters counters() {
        return counters;
    }

    /** A transport has begun to connect or accept. */
    public void connecting(InetSocketAddress address, @Nullable Link link) {
        this.link = link;
        peer = new Peer(null, address, new byte[0], 0, 0);
        enter(QueuePair.State.CONNECTING);
    }

    public void established(Peer peer, Link link) {
        this.peer = peer;
        this.link = link;
        counters.increment(Counter.CONNECTIONS_ESTABLISHED);
        enter(QueuePair.State.READY_TO_SEND);
        raise(AsyncEvent.Kind.ESTABLISHED);
    }

    /** Gives a queue pair that has no connection manager its link, or moves it a step on. */
    public void ready(QueuePair.State next, Peer peer, Link link) {
        this.peer = peer;
        this.link = link;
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
        Link ending = link;
        link = null;
        if (ending != null) {
            ending.end(orderly);
        }
        sends.flush(fault.request(), fault.requestStatus());
        receives.flush(fault.receiveStatus());
        QueuePair.State before = state;
        enter(QueuePair.State.ERROR);
        announce(fault, before);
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
        domain.device.events().raise(kind, owner, currentFailure());
    }

    private void enter(QueuePair.State next) {
        state = next;
        group.signalAll(stateChanged);
    }

    void returnLentMemory() {
        if (link != null) {
            link.returnLentMemory();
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
            if (link != null) {
                link.transmit();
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
            boolean posted = receives.ring.postReceives(requests);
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
            return remoteAccess.add(this);
        } finally {
            group.unlock();
        }
    }

    @Override
    public void beginConnect(InetSocketAddress address, byte[] privateData, long timeout) {
        call(address, () -> domain.device.connections().connect(this, address, privateData, timeout));
    }

    @Override
    public void beginConnect(ServiceAddress service, byte[] privateData, long timeout) {
        call(
                new InetSocketAddress(service.host(), 0),
                () -> domain.device.infiniband().connect(this, service, privateData, timeout));
    }

    private void call(InetSocketAddress address, Runnable dial) {
        group.run(() -> {
            try {
                if (state == QueuePair.State.INIT) {
                    group.inspector().beforeCalling(address);
                    dial.run();
                }
            } catch (Fault e) {
                connecting(address, null);
                fail(e);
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
            domain.device.infiniband().modify(this, next, attributes);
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

    /** Has those of its completion queues that are chosen overrun, and tells whether there were any. */
    public boolean overrun(Predicate<CompletionQueue> chosen, String fact) {
        List<CompletionRing> rings =
                completionRings.stream().filter(ring -> chosen.test(ring.owner)).toList();
        rings.forEach(ring -> ring.overrun(fact));
        return !rings.isEmpty();
    }

    /** Joins its completion queues, which fail it if they overrun. */
    void attach() throws RdmaException {
        group.lock();
        try {
            for (CompletionRing ring : completionRings) {
                ring.checkUsable();
            }
            completionRings.forEach(ring -> ring.queuePairs.add(this));
            group.inspector().opened(this);
            if (options.queueKey().isPresent()) {
                domain.device.infiniband().openDatagrams(this);
            }
        } finally {
            group.unlock();
        }
    }

    @Override
    public void close() {
        group.run(() -> {
            completionRings.forEach(ring -> ring.queuePairs.remove(this));
            enter(QueuePair.State.CLOSED);
            group.inspector().closed(this);
        });
        domain.device.queuePairNumbers.release(number);
    }
}
