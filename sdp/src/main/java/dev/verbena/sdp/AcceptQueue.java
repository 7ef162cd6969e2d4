package dev.verbena.sdp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.verbena.sdp.protocol.SocketResources;
import dev.verbena.sdp.stream.SocketExceptions;
import dev.verbena.sdp.stream.SocketWaits;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.sdp.wire.SdpViolation;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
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
 * A server socket's listeners and backlog. As with TCP, connections are established ahead of {@code accept}. While the
 * backlog is full, further requests wait unanswered in the device.
 *
 * <p>Its threads are platform threads, so that accepting goes on while the carriers of virtual threads are busy.
 */
final class AcceptQueue {
    private static final System.Logger LOG = System.getLogger(AcceptQueue.class.getName());
    private static final int MAX_BACKLOG = 1024;

    /** Each handshake in progress has a thread. This is more than the default backlog of 50. */
    private static final int MAX_HANDSHAKES = 64;

    private final ProgressLock lock = new ProgressLock();
    private final LockCondition changed = new LockCondition(lock);
    private final Sdp sdp;
    private final Closeable socket;
    private final List<Listener> listeners;
    private final int capacity;
    private final Queue<EstablishedStream> ready = new ArrayDeque<>();
    private int handshakes;
    private boolean closed;
    private volatile @Nullable Failure failure;

    private AcceptQueue(Sdp sdp, Closeable socket, List<Listener> listeners, int capacity) {
        this.sdp = sdp;
        this.socket = socket;
        this.listeners = listeners;
        this.capacity = Math.min(capacity, MAX_BACKLOG);
    }

    /** Listens through the RDMA CM, and on SDP's own service ID too if the device can. */
    static AcceptQueue open(Sdp sdp, Closeable socket, int port, int capacity) throws IOException {
        List<Listener> listeners = new ArrayList<>();
        try {
            listeners.add(sdp.device().listen(port));
            AcceptQueue queue = new AcceptQueue(sdp, socket, listeners, capacity);
            if (sdp.deviceInfo().has(Capability.SERVICE_IDS)) {
                listeners.add(sdp.device().listenOnService(Hello.serviceId(queue.port())));
            }
            sdp.addAcceptQueue(queue);
            try {
                for (Listener listener : listeners) {
                    Threads.start(Threads.daemon("verbena-sdp-listener", () -> queue.takeRequests(listener)));
                }
            } catch (RdmaException e) {
                sdp.removeAcceptQueue(queue);
                throw e;
            }
            return queue;
        } catch (IOException | ClosedResourceException e) {
            listeners.forEach(Listener::close);
            throw e instanceof RdmaException refused
                    ? SocketExceptions.withCause(refused.failure(), "Cannot bind", BindException::new)
                    : new SocketException(e.getMessage(), e);
        }
    }

    int port() {
        return listeners.getFirst().address().getPort();
    }

    private void takeRequests(Listener listener) {
        try {
            while (true) {
                ConnectionRequest request = listener.take();
                if (!reserveSlot()) {
                    request.close();
                    return;
                }
                // Accepting can wait for the client to confirm, and a silent client must not delay the next.
                try {
                    Threads.start(Threads.daemon("verbena-sdp-handshake", () -> completeHandshake(handshake(request))));
                } catch (RdmaException e) {
                    request.close();
                    completeHandshake(null);
                    logDropped(Level.WARNING, request, e.failure());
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

    private boolean reserveSlot() throws InterruptedException {
        try (var _ = lock.hold()) {
            while (!closed && (ready.size() + handshakes >= capacity || handshakes >= MAX_HANDSHAKES)) {
                changed.await(Timeouts.FOREVER);
            }
            handshakes++;
            return !closed;
        }
    }

    private @Nullable EstablishedStream handshake(ConnectionRequest request) {
        try (request) {
            try {
                return accept(request, Hello.decode(request.privateData()));
            } catch (SdpViolation violation) {
                byte[] reason = requireNonNull(violation.getMessage()).getBytes(US_ASCII);
                int room = (int) sdp.deviceInfo().limit(Limit.REJECT_DATA_BYTES);
                request.reject(Arrays.copyOf(reason, Math.min(reason.length, room)));
                logDropped(Level.DEBUG, request, violation.toFailure("The caller does not speak SDP"));
            }
        } catch (IOException e) {
            boolean ourFault = e instanceof RdmaException failed
                    && Set.of(Cause.MEMLOCK_LIMIT, Cause.RESOURCE_LIMIT)
                            .contains(failed.failure().cause());
            logDropped(ourFault ? Level.WARNING : Level.DEBUG, request, e);
        } catch (RuntimeException | Error e) {
            Failure thrown = UnexpectedErrors.toFailure("Accepting it failed", e);
            logDropped(thrown.cause() == Cause.CLOSED ? Level.DEBUG : Level.WARNING, request, thrown);
        }
        return null;
    }

    private void logDropped(Level level, ConnectionRequest request, Object reason) {
        LOG.log(level, () -> "Dropped the caller at " + Addresses.format(request.remoteAddress()) + ": " + reason);
    }

    private EstablishedStream accept(ConnectionRequest request, Hello hello) throws IOException {
        SocketResources resources = sdp.openResources();
        try {
            request.accept(resources.queuePair(), SocketResources.hello(0).encodeAck());
            InetSocketAddress from = request.remoteAddress();
            InetSocketAddress remote =
                    from.getPort() == 0 ? new InetSocketAddress(from.getAddress(), hello.port()) : from;
            return EstablishedStream.start(sdp, resources, hello, port(), remote, EstablishedStream.Role.PASSIVE);
        } catch (IOException | RuntimeException | Error e) {
            resources.close();
            throw e;
        }
    }

    private void completeHandshake(@Nullable EstablishedStream connected) {
        try (var _ = lock.hold()) {
            handshakes--;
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

    /**
     * An interrupt closes the socket. That happens outside this queue's lock, since the socket's lock is taken first.
     */
    EstablishedStream take(int timeoutMillis) throws IOException {
        AtomicReference<EstablishedStream> taken = new AtomicReference<>();
        if (!SocketWaits.await(nanos -> awaitConnection(nanos, taken), SocketWaits.nanos(timeoutMillis), socket)) {
            throw new SocketTimeoutException("Accept timed out");
        }
        return requireNonNull(taken.get());
    }

    private boolean awaitConnection(long nanos, AtomicReference<EstablishedStream> taken)
            throws SocketException, InterruptedException {
        try (var _ = lock.hold()) {
            long deadline = System.nanoTime() + nanos;
            for (long left = nanos; ready.isEmpty() && !closed && left > 0; left = deadline - System.nanoTime()) {
                changed.await(left);
            }
            if (closed) {
                Failure reason = failure;
                throw reason == null
                        ? SocketExceptions.closed()
                        : SocketExceptions.withCause(reason, "Socket closed", SocketException::new);
            }
            if (ready.isEmpty()) {
                return false;
            }
            taken.set(ready.remove());
            changed.signalAll();
            return true;
        }
    }

    /**
     * Closes the server socket itself, and so this queue, because accept loops run until {@code isClosed()} is true.
     */
    void closeSocket() {
        SocketExceptions.close(socket);
    }

    /** Frees the port, and resets the connections that were not accepted. */
    void close() {
        listeners.forEach(Listener::close);
        sdp.removeAcceptQueue(this);
        List<EstablishedStream> unaccepted;
        try (var _ = lock.hold()) {
            closed = true;
            unaccepted = List.copyOf(ready);
            ready.clear();
            changed.signalAll();
        }
        unaccepted.forEach(connected -> connected.stream().abort());
    }
}
