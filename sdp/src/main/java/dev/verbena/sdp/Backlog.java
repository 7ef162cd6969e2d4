package dev.verbena.sdp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.verbena.sdp.stream.Blocking;
import dev.verbena.sdp.stream.Endpoint;
import dev.verbena.sdp.stream.Errors;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.sdp.wire.Violation;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Listens, and connects callers ahead of {@code accept}, as a kernel does. While it is full, further callers wait in
 * the device, unanswered.
 */
final class Backlog {
    private static final System.Logger LOG = System.getLogger(Backlog.class.getName());
    private static final int MOST_CALLERS = 1024;

    /** Each handshake in progress has a thread. This is more than the default backlog of 50. */
    private static final int MAX_HANDSHAKES = 64;

    private final ProgressLock lock = new ProgressLock();
    private final LockCondition changed = new LockCondition(lock);
    private final Sdp sdp;
    private final Closeable socket;
    private final List<Listener> listeners;
    private final int capacity;
    private final Queue<Connected> ready = new ArrayDeque<>();
    private int greeting;
    private boolean closed;
    private volatile @Nullable Failure failure;

    private Backlog(Sdp sdp, Closeable socket, List<Listener> listeners, int capacity) {
        this.sdp = sdp;
        this.socket = socket;
        this.listeners = listeners;
        this.capacity = Math.min(capacity, MOST_CALLERS);
    }

    /** Listens through the RDMA CM, and on SDP's own service ID too if the device can. */
    static Backlog open(Sdp sdp, Closeable socket, int port, int capacity) throws IOException {
        List<Listener> listeners = new ArrayList<>();
        try {
            listeners.add(sdp.device.listen(port));
            Backlog backlog = new Backlog(sdp, socket, listeners, capacity);
            if (sdp.device.info().has(Capability.SERVICE_IDS)) {
                listeners.add(sdp.device.listenOnService(Hello.serviceId(backlog.port())));
            }
            sdp.admit(() -> sdp.backlogs.add(backlog));
            try {
                for (Listener listener : listeners) {
                    Threads.start(Threads.daemon("verbena-sdp-listener", () -> backlog.takeCallers(listener)));
                }
            } catch (RdmaException e) {
                sdp.backlogs.remove(backlog);
                throw e;
            }
            return backlog;
        } catch (IOException | ClosedResourceException e) {
            listeners.forEach(Listener::close);
            throw e instanceof RdmaException refused
                    ? Errors.because(refused.failure(), "Cannot bind", BindException::new)
                    : new SocketException(e.getMessage(), e);
        }
    }

    int port() {
        return listeners.getFirst().address().getPort();
    }

    private void takeCallers(Listener listener) {
        try {
            while (true) {
                ConnectionRequest caller = listener.take();
                if (!reservePlace()) {
                    caller.close();
                    return;
                }
                // On RoCE, accepting waits for the caller, and a silent one must not hold up the next.
                try {
                    Threads.start(Threads.daemon("verbena-sdp-handshake", () -> fillPlace(greet(caller))));
                } catch (RdmaException e) {
                    caller.close();
                    fillPlace(null);
                    logDropped(Level.WARNING, caller, e.failure());
                }
            }
        } catch (RdmaException e) {
            stop(e.failure());
        } catch (InterruptedException | RuntimeException | Error e) {
            stop(UnexpectedErrors.toFailure("Listening on port " + port() + " failed", e));
        }
    }

    /** Closes the socket, and keeps the reason for the threads that wait in {@code accept}. */
    private void stop(Failure reason) {
        if (reason.cause() != Cause.CLOSED) {
            failure = reason;
        }
        closeSocket();
    }

    private boolean reservePlace() throws InterruptedException {
        try (var _ = lock.hold()) {
            while (!closed && (ready.size() + greeting >= capacity || greeting >= MAX_HANDSHAKES)) {
                changed.await(Timeouts.FOREVER);
            }
            greeting++;
            return !closed;
        }
    }

    private @Nullable Connected greet(ConnectionRequest caller) {
        try (caller) {
            try {
                return answer(caller, Hello.decode(caller.privateData()));
            } catch (Violation violation) {
                byte[] reason = requireNonNull(violation.getMessage()).getBytes(US_ASCII);
                int room = (int) sdp.device.info().limit(Limit.REJECT_DATA_BYTES);
                caller.reject(Arrays.copyOf(reason, Math.min(reason.length, room)));
                logDropped(Level.DEBUG, caller, violation.toFailure("The caller does not speak SDP"));
            }
        } catch (IOException e) {
            boolean ourFault = e instanceof RdmaException failed
                    && Set.of(Cause.MEMLOCK_LIMIT, Cause.RESOURCE_LIMIT)
                            .contains(failed.failure().cause());
            logDropped(ourFault ? Level.WARNING : Level.DEBUG, caller, e);
        } catch (RuntimeException | Error e) {
            Failure thrown = UnexpectedErrors.toFailure("Accepting it failed", e);
            logDropped(thrown.cause() == Cause.CLOSED ? Level.DEBUG : Level.WARNING, caller, thrown);
        }
        return null;
    }

    private void logDropped(Level level, ConnectionRequest caller, Object reason) {
        LOG.log(level, () -> "Dropped the caller at " + Connected.text(caller.remoteAddress()) + ": " + reason);
    }

    private Connected answer(ConnectionRequest caller, Hello hello) throws IOException {
        Endpoint endpoint = sdp.openEndpoint();
        try {
            caller.accept(endpoint.queuePair(), Endpoint.hello(0).encodeAck());
            InetSocketAddress from = caller.remoteAddress();
            InetSocketAddress remote =
                    from.getPort() == 0 ? new InetSocketAddress(from.getAddress(), hello.port()) : from;
            return Connected.start(sdp, endpoint, hello, port(), remote, Connected.Role.LISTENER);
        } catch (IOException | RuntimeException | Error e) {
            endpoint.close();
            throw e;
        }
    }

    private void fillPlace(@Nullable Connected connected) {
        try (var _ = lock.hold()) {
            greeting--;
            changed.signalAll();
            if (connected != null && !closed) {
                ready.add(connected);
                return;
            }
        }
        if (connected != null) {
            connected.stream().abort();
        }
    }

    /** Waits with no lock held between tries: an interrupt closes the socket, whose lock comes before this one. */
    Connected take(int timeoutMillis) throws IOException {
        AtomicReference<Connected> taken = new AtomicReference<>();
        if (!Blocking.await(nanos -> awaitCaller(nanos, taken), Blocking.nanos(timeoutMillis), socket)) {
            throw new SocketTimeoutException("Accept timed out");
        }
        return requireNonNull(taken.get());
    }

    private boolean awaitCaller(long nanos, AtomicReference<Connected> taken)
            throws SocketException, InterruptedException {
        try (var _ = lock.hold()) {
            long deadline = System.nanoTime() + nanos;
            for (long left = nanos; ready.isEmpty() && !closed && left > 0; left = deadline - System.nanoTime()) {
                changed.await(left);
            }
            if (closed) {
                Failure reason = failure;
                throw reason == null ? Errors.closed() : Errors.because(reason, "Socket closed", SocketException::new);
            }
            if (ready.isEmpty()) {
                return false;
            }
            taken.set(ready.remove());
            changed.signalAll();
            return true;
        }
    }

    /** Closes from the outside in, since an accept loop goes on until its socket says that it is closed. */
    void closeSocket() {
        Errors.close(socket);
    }

    /** Frees the port, and resets the callers that were not accepted. */
    void close() {
        listeners.forEach(Listener::close);
        sdp.backlogs.remove(this);
        List<Connected> unaccepted;
        try (var _ = lock.hold()) {
            closed = true;
            unaccepted = List.copyOf(ready);
            ready.clear();
            changed.signalAll();
        }
        unaccepted.forEach(connected -> connected.stream().abort());
    }
}
