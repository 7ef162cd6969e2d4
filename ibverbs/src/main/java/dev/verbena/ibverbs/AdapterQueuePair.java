package dev.verbena.ibverbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.ibverbs.Verbs.Wc;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.Ending;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair on an adapter. All of it is under its group's lock.
 *
 * <p>Drivers differ in what they flush and when. So at the first fault the native queue pair is destroyed, which is
 * the one sure way to have the device let go of every buffer, and what is left is flushed from the shadow queues.
 */
final class AdapterQueuePair implements QueuePairHandle, EventLoop.Owner {
    /** How long to wait for the event that says why requests are being flushed. */
    private static final long EXPLANATION_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A failed request raises no event, so a wait for the end of the connection looks for one this often. */
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final long SHARED_FLUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    final QueuePair owner;
    final AdapterDomain domain;
    final QueuePairOptions options;
    final Group group;
    final SendShadow sends;
    final Set<AdapterGrant> grants = new LinkedHashSet<>();
    final BoundWindows windows = new BoundWindows();
    private final AdapterDevice device;
    private final Receives receives;
    private final List<AdapterCompletionQueue> queues;
    private final CmConnection connection;
    private final long token;
    private final int number;
    private volatile QueuePair.State state;
    private volatile Peer peer = Peer.NONE;
    private String peerName;
    private @Nullable NativeQueuePair hardware;
    private @Nullable Fault seen;
    private @Nullable Failure failure;
    private boolean stopping;

    /** While the device has stopped and not yet said why: the fault to keep if it never does. */
    private @Nullable Fault unexplained;

    private long flushed;

    AdapterQueuePair(
            QueuePair owner,
            AdapterDomain domain,
            AdapterCompletionQueue sendQueue,
            AdapterCompletionQueue receiveQueue,
            @Nullable AdapterSharedReceiveQueue shared,
            QueuePairOptions options)
            throws RdmaException {
        this.owner = owner;
        this.domain = domain;
        this.options = options;
        device = domain.device();
        device.loop.checkRunning();
        group = sendQueue.group;
        queues = List.of(sendQueue, receiveQueue);
        peerName = isForDatagrams() ? "a datagram's peer" : "no peer";
        state = isForDatagrams() ? QueuePair.State.READY_TO_SEND : QueuePair.State.INIT;
        long sendCq = sendQueue.pointer();
        long receiveCq = receiveQueue.pointer();
        sends = new SendShadow(this, sendQueue, options);
        receives = new Receives(this, receiveQueue, shared);
        connection = new CmConnection(this);
        token = device.loop.register(this);
        try {
            hardware = NativeQueuePair.create(
                    domain, options, token, sendCq, receiveCq, shared == null ? 0 : shared.pointer());
        } catch (Errno e) {
            device.loop.forget(token);
            throw e.refused("Making a queue pair for " + options.sendDepth() + " requests of " + options.gatherEntries()
                    + " entries or " + options.inlineBytes() + " inline bytes, and " + options.receiveDepth()
                    + " receives");
        }
        number = hardware.number();
        group.add(this);
    }

    boolean isForDatagrams() {
        return options.queueKey().isPresent();
    }

    String peerName() {
        return peerName;
    }

    NativeQueuePair hardware() {
        return requireNonNull(hardware);
    }

    boolean uses(AdapterCompletionQueue queue) {
        return queues.contains(queue);
    }

    /** A region cannot be deregistered while a window is on it. */
    void withdraw(AdapterRegion region) {
        grants.forEach(grant -> grant.withdraw(region));
    }

    /** Takes an {@code ibv_wc}. If this returns false, call {@link #onFaultSeen} when it is safe to poll again. */
    boolean onCompletion(long wc) {
        long id = Wc.WR_ID.get(wc);
        boolean isReceive = (id & ReceiveShadow.RECEIVE) != 0;
        int code = Wc.STATUS.getInt(wc);
        if (code == Status.SUCCESS.code()) {
            if (isReceive) {
                receives.onSuccess((int) id, wc);
            } else if (seen == null || seen.request() == Fault.NONE || id < seen.request()) {
                sends.onSuccess(id);
            }
            return true;
        }
        // siw has this status for whatever it could not send, mostly because the connection has gone.
        if (code == Status.WR_FLUSH_ERR.code() || (device.isSiw && !isReceive && code == Status.LOC_QP_OP_ERR.code())) {
            if (isReceive) {
                receives.onFlush((int) id);
            }
            if (unexplained == null && !stopping) {
                awaitExplanation(Fault.of(
                        Diagnosis.unexplained(peerName, "The device flushed its requests, and gave no reason."),
                        AsyncEvent.Kind.QP_FATAL));
            }
            return true;
        }
        Status status = Status.of(code).orElse(Status.GENERAL_ERR);
        int vendorError = Wc.VENDOR_ERR.getInt(wc);
        Fault fault =
                isReceive ? receives.onError((int) id, status, vendorError) : sends.onError(id, status, vendorError);
        seen = seen == null ? fault : seen;
        return fault == null;
    }

    private void awaitExplanation(Fault otherwise) {
        unexplained = otherwise;
        device.loop.setDeadline(this, EXPLANATION_NANOS);
    }

    void onFaultSeen() {
        fail(requireNonNull(seen));
    }

    @Override
    public void onAsyncEvent(int kind) {
        synchronized (group) {
            // siw calls a Read with a wrong key, range or right an invalid request.
            boolean badRead = device.isSiw && kind == Verbs.IBV_EVENT_QP_REQ_ERR;
            fail(Diagnosis.ofAsyncEvent(badRead ? Verbs.IBV_EVENT_QP_ACCESS_ERR : kind, peerName));
        }
    }

    @Override
    public void onDeadline() {
        synchronized (group) {
            fail(requireNonNull(unexplained));
        }
    }

    @Override
    public void onFailure(Failure reason) {
        disconnect(reason);
    }

    void fail(Failure reason) {
        fail(Fault.of(reason, AsyncEvent.Kind.QP_FATAL));
    }

    private void fail(Fault reason) {
        if (stopping) {
            return;
        }
        stopping = true;
        try {
            stop(reason);
        } finally {
            // If an error has cut this short, the next failure or the close finishes it.
            stopping = state == QueuePair.State.ERROR;
        }
    }

    private void stop(Fault reason) {
        // A completion that failed before now says more than any event, and came first.
        queues.forEach(AdapterCompletionQueue::fetchAll);
        Fault fault = seen != null ? seen : reason;
        if (hardware != null) {
            retire();
        }
        queues.forEach(AdapterCompletionQueue::fetchAll);
        group.remove(this);
        connection.close();
        failure = fault.failure();
        flush(fault.request(), fault.receive(), fault.status());
        QueuePair.State before = state;
        enter(QueuePair.State.ERROR);
        announce(fault, before);
    }

    private void retire() {
        device.loop.cancelDeadline(this);
        connection.disconnect();
        hardware().stop();
        grants.forEach(AdapterGrant::release);
        if (receives.shared) {
            // A shared receive that it had taken is known only to the adapter, which flushes it within microseconds.
            LockSupport.parkNanos(SHARED_FLUSH_NANOS);
        }
        // Before it is destroyed, which on some adapters drops its completions, and after, for those that came late.
        queues.forEach(AdapterCompletionQueue::fetchAll);
        device.loop.forget(token);
        hardware().destroy();
        hardware = null;
    }

    private void flush(long request, long receive, Status status) {
        int count = sends.flush(request, status) + receives.flush(receive, status);
        flushed += count;
        device.count("requests_flushed", count);
        queues.forEach(AdapterCompletionQueue::wake);
    }

    private void announce(Fault fault, QueuePair.State before) {
        Ending ending = new Ending(before, fault.failure());
        if (ending.isFailedConnect() || ending.isFault()) {
            device.count(ending.isFault() ? "faults" : "connects_failed", 1);
        }
        ending.events(fault.event(), options).forEach(this::raise);
    }

    private void raise(AsyncEvent.Kind kind) {
        device.events.raise(kind, owner, failure());
    }

    private void enter(QueuePair.State next) {
        state = next;
        group.notifyAll();
    }

    void connecting(InetSocketAddress address) {
        peer = new Peer(null, address, new byte[0], 0, 0);
        peerName = Addresses.format(address);
        enter(QueuePair.State.CONNECTING);
    }

    void notePrivateData(byte[] privateData) {
        peer = new Peer(null, peer.address(), privateData, 0, 0);
    }

    void established(Peer agreed) {
        peer = agreed;
        device.count("connections_established", 1);
        enter(QueuePair.State.READY_TO_SEND);
        raise(AsyncEvent.Kind.ESTABLISHED);
    }

    /** Takes the id over, and returns who now gets its events. The queue pair has failed if accepting did. */
    EventLoop.Owner accept(CmId id, Peer caller, byte[] privateData) {
        if (stopping) {
            id.destroy();
        } else {
            connecting(requireNonNull(caller.address()));
            connection.accept(id, caller, privateData);
        }
        return connection;
    }

    @Override
    public void beginConnect(InetSocketAddress address, byte[] privateData, long timeout) {
        synchronized (group) {
            if (state == QueuePair.State.INIT) {
                connecting(address);
                connection.connect(address, privateData, timeout);
            }
        }
    }

    @Override
    public void modify(QueuePair.State next, QueuePairAttributes attributes) throws RdmaException {
        synchronized (group) {
            if (failure != null) {
                throw failure.toException();
            }
            try {
                if (next == QueuePair.State.READY_TO_RECEIVE) {
                    hardware().readyToReceive(attributes);
                    peerName = "queue pair " + attributes.remoteQueuePair().orElseThrow() + " at "
                            + attributes.remotePort().orElseThrow();
                    enter(next);
                } else {
                    hardware().readyToSend(attributes);
                    established(
                            new Peer(null, null, new byte[0], options.outboundReadDepth(), options.inboundReadDepth()));
                }
            } catch (Errno e) {
                throw e.failure("Moving queue pair " + number + " to " + next + " failed", Cause.BAD_ADDRESS_CONFIG)
                        .toException();
            }
        }
    }

    @Override
    public boolean postSends(WorkList requests) {
        synchronized (group) {
            Failures.checkTakesSends(state);
            if (!sends.hasRoomFor(requests)) {
                return false;
            }
            if (namesBoundWindow(requests)) {
                // The peer may have invalidated it.
                queues.getLast().fetchAll();
            }
            long first = sends.record(requests);
            if (hardware == null) {
                flush(Fault.NONE, Fault.NONE, Status.WR_FLUSH_ERR);
            } else if (unexplained == null) {
                Fault fault = sends.submit(requests, first, hardware.qp());
                if (fault != null) {
                    onRefused(fault);
                }
            }
            return true;
        }
    }

    private static boolean namesBoundWindow(WorkList requests) {
        for (int index = 0; index < requests.size(); index++) {
            WorkRequest request = requests.get(index);
            if ((request.opcode == Opcode.GRANT || request.opcode == Opcode.REVOKE)
                    && request.grant instanceof WindowGrant window
                    && window.bound) {
                return true;
            }
        }
        return false;
    }

    /** A driver also refuses requests once the connection has ended, and then the event that says so is on its way. */
    private void onRefused(Fault fault) {
        if (fault.request() == Fault.NONE) {
            awaitExplanation(fault);
        } else {
            fail(fault);
        }
    }

    @Override
    public boolean postReceives(WorkList requests) {
        synchronized (group) {
            Failures.checkTakesReceives(state);
            if (!receives.shadow.record(requests)) {
                return false;
            }
            if (hardware == null) {
                flush(Fault.NONE, Fault.NONE, Status.WR_FLUSH_ERR);
            } else if (unexplained == null) {
                int error = receives.shadow.submit(device.adapter.operations.postReceive(), hardware.qp());
                if (error != 0) {
                    onRefused(Diagnosis.ofRefusedPost("ibv_post_recv", error, peerName));
                }
            }
            return true;
        }
    }

    @Override
    public GrantHandle createGrant() throws RdmaException {
        synchronized (group) {
            AdapterGrant grant =
                    device.has(Capability.MEMORY_WINDOWS) ? new WindowGrant(this) : new RegistrationGrant(this);
            grants.add(grant);
            return grant;
        }
    }

    @Override
    public boolean awaitLeaving(QueuePair.State current, long timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout;
        synchronized (group) {
            for (long left = timeout; state == current && left > 0; left = deadline - System.nanoTime()) {
                TimeUnit.NANOSECONDS.timedWait(group, Math.min(left, LOOK_NANOS));
                if (state == current && !sends.isIdle()) {
                    queues.getFirst().fetchAll();
                }
            }
            return state != current;
        }
    }

    @Override
    public void disconnect(Failure reason) {
        synchronized (group) {
            fail(reason);
        }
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
        synchronized (group) {
            return failure == null ? null : failure.withFlushed(flushed);
        }
    }

    @Override
    public Map<String, Long> readCounters() {
        synchronized (group) {
            return Map.of("requests_flushed", flushed);
        }
    }

    @Override
    public void close() {
        synchronized (group) {
            enter(QueuePair.State.CLOSED);
        }
    }
}
