package dev.verbena.verbs.queue;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePair.State;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.EventSink;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's state, peer and first fault, and the counters and events that report a change.
 *
 * <pre>
 * INIT -> CONNECTING       -> READY_TO_SEND    by a connection manager
 * INIT -> READY_TO_RECEIVE -> READY_TO_SEND    by hand
 * any of those -> ERROR -> CLOSED              a queue pair for datagrams starts in READY_TO_SEND
 * </pre>
 *
 * <p>Each step flushes, counts, changes the state and raises its events, in that order. So a thread that sees the event
 * finds the state, and one that sees the state finds the counters and the flushed completions. Any thread may call
 * {@link #state} and {@link #peer}. The other methods need the provider's lock.
 */
public final class QueuePairStateMachine {
    /** What the state machine counts. In lower case, these are the names that users see. */
    public enum Counter {
        REQUESTS_FLUSHED,
        FAULTS,
        CONNECTIONS_ESTABLISHED,
        CONNECTS_FAILED
    }

    /** The provider's part in each step. None of it is called while a queue pair works. */
    public interface Driver {
        /** Ends the connection, and makes the device release every buffer. It is called again if it throws. */
        void stop(Failure reason);

        /**
         * Completes every outstanding request and receive: the one that failed with the given status, and the others as
         * flushed. Returns how many were flushed.
         *
         * @param failedRequest a request's number, or {@link Fault#NO_REQUEST}
         * @param failedReceive a receive's slot, or {@link Fault#NO_REQUEST}
         */
        int flush(long failedRequest, long failedReceive, Status status);

        /** Adds to a counter of the device. */
        void count(Counter counter, int amount);

        /** Wakes the threads that wait for a change of state. */
        void onStateChanged();
    }

    private static final byte[] NO_DATA = {};

    private final QueuePair owner;
    private final EventSink events;
    private final Driver driver;
    private final boolean datagram;
    private final boolean sharesReceives;
    private final long[] counts = new long[Counter.values().length];
    private volatile State state;
    private volatile ConnectionParameters peer = ConnectionParameters.NONE;
    private @Nullable Fault firstFault;
    private boolean failing;

    /**
     * Starts in INIT, or in READY_TO_SEND for datagrams.
     *
     * @param owner the API's object, which events name
     */
    public QueuePairStateMachine(QueuePair owner, QueuePairOptions options, EventSink events, Driver driver) {
        this.owner = owner;
        this.events = events;
        this.driver = driver;
        datagram = options.queueKey().isPresent();
        sharesReceives = options.sharedReceiveQueue().isPresent();
        state = datagram ? State.READY_TO_SEND : State.INIT;
    }

    public State state() {
        return state;
    }

    public ConnectionParameters peer() {
        return peer;
    }

    /** A connection manager has begun to connect or accept. It may begin again, as it does with a smaller MTU. */
    public void onConnecting(InetSocketAddress address) {
        checkStep(State.CONNECTING, state == State.INIT || state == State.CONNECTING);
        peer = new ConnectionParameters(null, address, NO_DATA, 0, 0);
        enter(State.CONNECTING);
    }

    /** Keeps the private data of a reject, for the application to read. The caller then fails the queue pair. */
    public void onRejectData(byte[] privateData) {
        peer = new ConnectionParameters(null, peer.address(), privateData, 0, 0);
    }

    /** The first step of connecting by hand. The second is {@link #onEstablished}. */
    public void onReadyToReceive(ConnectionParameters known) {
        checkStep(State.READY_TO_RECEIVE, state == State.INIT);
        peer = known;
        enter(State.READY_TO_RECEIVE);
    }

    /** The queue pair is connected, by a connection manager or by hand. */
    public void onEstablished(ConnectionParameters agreed) {
        checkStep(State.READY_TO_SEND, state == State.CONNECTING || state == State.READY_TO_RECEIVE);
        peer = agreed;
        count(Counter.CONNECTIONS_ESTABLISHED, 1);
        enter(State.READY_TO_SEND);
        raise(AsyncEvent.Kind.ESTABLISHED);
    }

    /** Keeps the fault if it is the first. This is for a caller that cannot call {@link #fail} until a little later. */
    public void recordFault(Fault fault) {
        if (firstFault == null) {
            firstFault = fault;
        }
    }

    /** Stops the queue pair, flushes it and enters the error state. Only the first fault is reported. */
    public void fail(Fault reason) {
        if (failing || state == State.CLOSED) {
            return;
        }
        failing = true;
        try {
            recordFault(reason);
            Fault first = requireNonNull(firstFault);
            driver.stop(first.failure());
            count(Counter.REQUESTS_FLUSHED, driver.flush(first.request(), first.receive(), first.status()));
            enterError(first);
        } finally {
            // If a Throwable cut this short, the next fault or the close finishes it.
            failing = state == State.ERROR;
        }
    }

    private void enterError(Fault fault) {
        State before = state;
        boolean failedConnect = before == State.CONNECTING;
        boolean isError = failedConnect || fault.failure().cause() != Cause.DISCONNECTED;
        if (isError) {
            count(failedConnect ? Counter.CONNECTS_FAILED : Counter.FAULTS, 1);
        }
        enter(State.ERROR);
        if (isError) {
            raise(failedConnect ? AsyncEvent.Kind.CONNECT_ERROR : fault.event());
        }
        if (sharesReceives) {
            raise(AsyncEvent.Kind.QP_LAST_WQE_REACHED);
        }
        if (before == State.READY_TO_SEND && !datagram) {
            raise(AsyncEvent.Kind.DISCONNECTED);
        }
    }

    /** Flushes the requests and receives that were posted in the error state. */
    public void flushLatePosts() {
        count(Counter.REQUESTS_FLUSHED, driver.flush(Fault.NO_REQUEST, Fault.NO_REQUEST, Status.WR_FLUSH_ERR));
    }

    /** The queue pair has been destroyed. Its failure and counters stay readable. */
    public void onClosed() {
        enter(State.CLOSED);
    }

    /** Whether there has been a fault, so that the queue pair is in the error state or on its way there. */
    public boolean hasFailed() {
        return firstFault != null || failing;
    }

    public void checkNotFailed() throws RdmaException {
        if (firstFault != null) {
            throw firstFault.failure().toException();
        }
    }

    /** The first fault, with the number of requests flushed so far. */
    public @Nullable Failure failure() {
        return firstFault == null ? null : firstFault.failure().withFlushed(get(Counter.REQUESTS_FLUSHED));
    }

    /** This queue pair's share of each {@link Counter}, by name. */
    public Map<String, Long> readCounters() {
        Map<String, Long> all = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            all.put(counter.name().toLowerCase(Locale.ROOT), get(counter));
        }
        return all;
    }

    @SuppressWarnings("EnumOrdinal") // The index is never stored.
    private long get(Counter counter) {
        return counts[counter.ordinal()];
    }

    @SuppressWarnings("EnumOrdinal")
    private void count(Counter counter, int amount) {
        counts[counter.ordinal()] += amount;
        driver.count(counter, amount);
    }

    private void checkStep(State next, boolean legal) {
        if (!legal) {
            throw new IllegalStateException("A queue pair cannot go from state " + state + " to " + next);
        }
    }

    private void enter(State next) {
        state = next;
        driver.onStateChanged();
    }

    private void raise(AsyncEvent.Kind kind) {
        events.raise(kind, owner, failure());
    }
}
