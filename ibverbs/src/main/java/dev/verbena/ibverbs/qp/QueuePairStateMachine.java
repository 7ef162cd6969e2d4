package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.wq.QueuePairFault;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.Ending;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.support.Addresses;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's state, peer and first fault, and the events and counters that report a change. It makes no native
 * call. It is guarded by the group's lock, but for {@link #state} and {@link #peer}, which any thread may call.
 */
final class QueuePairStateMachine {
    private final QueuePair owner;
    private final QueuePairOptions options;
    private final Object lock;
    private final EventSink events;
    private final DeviceCounters counters;
    private volatile QueuePair.State state;
    private volatile Peer peer = Peer.NONE;
    private String peerName;
    private @Nullable QueuePairFault firstErrorCompletion;
    private @Nullable Failure failure;
    private boolean failing;
    private long flushed;

    /**
     * Starts in INIT, or in RTS for datagrams.
     *
     * @param lock is notified at each change of state
     */
    QueuePairStateMachine(
            QueuePair owner, QueuePairOptions options, Object lock, EventSink events, DeviceCounters counters) {
        this.owner = owner;
        this.options = options;
        this.lock = lock;
        this.events = events;
        this.counters = counters;
        boolean datagram = options.queueKey().isPresent();
        peerName = datagram ? "a datagram's peer" : "no peer";
        state = datagram ? QueuePair.State.READY_TO_SEND : QueuePair.State.INIT;
    }

    QueuePair.State state() {
        return state;
    }

    Peer peer() {
        return peer;
    }

    String peerName() {
        return peerName;
    }

    void onConnecting(InetSocketAddress address) {
        peer = new Peer(null, address, new byte[0], 0, 0);
        peerName = Addresses.format(address);
        enter(QueuePair.State.CONNECTING);
    }

    void onRejectData(byte[] privateData) {
        peer = new Peer(null, peer.address(), privateData, 0, 0);
    }

    void onReadyToReceive(QueuePairAttributes attributes) {
        peerName = "queue pair " + attributes.remoteQueuePair().orElseThrow() + " at "
                + attributes.remotePort().orElseThrow();
        enter(QueuePair.State.READY_TO_RECEIVE);
    }

    void onEstablished(Peer agreed) {
        peer = agreed;
        counters.add(DeviceCounters.Name.CONNECTIONS_ESTABLISHED, 1);
        enter(QueuePair.State.READY_TO_SEND);
        raise(AsyncEvent.Kind.ESTABLISHED);
    }

    void onErrorCompletion(QueuePairFault fault) {
        if (firstErrorCompletion == null) {
            firstErrorCompletion = fault;
        }
    }

    @Nullable
    QueuePairFault firstErrorCompletion() {
        return firstErrorCompletion;
    }

    /** Whether the queue pair is in the error state, or on its way there. */
    boolean isFailing() {
        return failing;
    }

    void beginFailing() {
        failing = true;
    }

    /**
     * If a {@link Throwable} cut the way to the error state short, this lets the next failure or the close finish it.
     */
    void endFailing() {
        failing = state == QueuePair.State.ERROR;
    }

    /** Keeps the first fault, and enters the error state. The queues have been flushed. */
    void enterError(QueuePairFault fault) {
        failure = fault.failure();
        Ending ending = new Ending(state, fault.failure());
        enter(QueuePair.State.ERROR);
        if (ending.isFailedConnect() || ending.isFault()) {
            counters.add(ending.isFault() ? DeviceCounters.Name.FAULTS : DeviceCounters.Name.CONNECTS_FAILED, 1);
        }
        ending.events(fault.event(), options).forEach(this::raise);
    }

    void onClosed() {
        enter(QueuePair.State.CLOSED);
    }

    boolean hasFailed() {
        return failure != null;
    }

    void checkNotFailed() throws RdmaException {
        if (failure != null) {
            throw failure.toException();
        }
    }

    /** The first fault, with the number of requests flushed so far. */
    @Nullable
    Failure failure() {
        return failure == null ? null : failure.withFlushed(flushed);
    }

    void countFlushed(int count) {
        flushed += count;
        counters.add(DeviceCounters.Name.REQUESTS_FLUSHED, count);
    }

    long flushed() {
        return flushed;
    }

    private void raise(AsyncEvent.Kind kind) {
        events.raise(kind, owner, failure());
    }

    private void enter(QueuePair.State next) {
        state = next;
        lock.notifyAll();
    }
}
