package dev.verbena.sdp.cm;

import dev.verbena.sdp.stream.SocketExceptions;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.BindException;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A server socket's listeners and backlog. As with TCP, connections are established ahead of {@code accept}. While the
 * backlog is full, further requests wait unanswered in the device.
 */
public final class AcceptQueue extends SetupPollable {
    private static final int MAX_BACKLOG = 1024;

    /** On an adapter, each handshake in progress has a thread. This is more than the default backlog of 50. */
    private static final int MAX_HANDSHAKES = 64;

    private final SdpDevice sdp;
    private final Closeable socket;
    private final List<Listener> listeners;
    private final List<CompletionChannel.Registration> registrations = new ArrayList<>();
    private final int port;
    private final int capacity;
    private final Queue<EstablishedStream> ready = new ArrayDeque<>();
    private int handshakes;
    private boolean paused;
    private boolean closed;
    private volatile @Nullable Failure failure;

    private AcceptQueue(SdpDevice sdp, Closeable socket, List<Listener> listeners, int backlog) {
        this.sdp = sdp;
        this.socket = socket;
        this.listeners = listeners;
        port = listeners.getFirst().address().getPort();
        capacity = Math.clamp(backlog, 1, MAX_BACKLOG);
    }

    /** Listens through the RDMA CM, and on SDP's own service ID too if the device can. */
    static AcceptQueue open(SdpDevice sdp, Closeable socket, int port, int backlog) throws IOException {
        List<Listener> listeners = new ArrayList<>();
        AcceptQueue queue = null;
        try {
            listeners.add(sdp.device().listen(port));
            queue = new AcceptQueue(sdp, socket, listeners, backlog);
            if (sdp.device().info().has(Capability.SERVICE_IDS)) {
                listeners.add(sdp.device().listenOnService(Hello.serviceId(queue.port())));
            }
            sdp.add(queue);
            queue.register();
            return queue;
        } catch (IOException | ClosedResourceException e) {
            if (queue != null) {
                queue.close();
            }
            throw e instanceof RdmaException refused
                    ? SocketExceptions.withCause(refused.failure(), "Cannot bind", BindException::new)
                    : new SocketException(e.getMessage(), e);
        }
    }

    private void register() throws RdmaException {
        try (var _ = lock.hold()) {
            for (Listener listener : listeners) {
                if (!closed) {
                    registrations.add(
                            sdp.background.register(channel -> channel.register(listener, () -> onRequest(listener))));
                }
            }
        }
    }

    public int port() {
        return port;
    }

    private void onRequest(Listener listener) {
        try {
            ConnectionRequest request = listener.poll(Duration.ZERO).orElse(null);
            if (request != null) {
                startHandshake(request);
            }
        } catch (RdmaException e) {
            stop(e.failure());
        } catch (InterruptedException | RuntimeException | Error e) {
            stop(UnexpectedErrors.toFailure("Listening on port " + port + " failed", e));
        }
    }

    private void startHandshake(ConnectionRequest request) {
        try (var _ = lock.hold()) {
            handshakes++;
            update();
        }
        Runnable handshake = () -> onHandshakeEnded(PassiveOpen.answer(sdp, request, port));
        // Only an adapter's accept waits for the client to confirm, and a silent client must not delay other sockets.
        if (!sdp.device().info().provider().equals("ibverbs")) {
            handshake.run();
            return;
        }
        try {
            Threads.start(Threads.daemon("verbena-sdp-handshake", handshake));
        } catch (RdmaException e) {
            request.close();
            onHandshakeEnded(null);
            PassiveOpen.logDropped(Level.WARNING, request, e.failure());
        }
    }

    private void onHandshakeEnded(@Nullable EstablishedStream connected) {
        boolean kept;
        try (var _ = lock.hold()) {
            handshakes--;
            kept = connected != null && !closed && ready.add(connected);
            update();
        }
        if (connected != null && !kept) {
            connected.stream().abort();
        }
    }

    private void update() {
        boolean full = ready.size() + handshakes >= capacity || handshakes >= MAX_HANDSHAKES;
        if (full != paused) {
            paused = full;
            registrations.forEach(
                    full ? CompletionChannel.Registration::pause : CompletionChannel.Registration::resume);
        }
        setReadiness(closed || !ready.isEmpty() ? READABLE : 0);
    }

    /** Takes the oldest connection, or returns null if there is none. */
    public @Nullable EstablishedStream poll() throws IOException {
        try (var _ = lock.hold()) {
            if (closed) {
                Failure reason = failure;
                throw reason == null
                        ? SocketExceptions.closed()
                        : SocketExceptions.withCause(reason, "Socket closed", SocketException::new);
            }
            EstablishedStream oldest = ready.poll();
            update();
            return oldest;
        }
    }

    /** Closes the socket, and keeps the reason for the threads that wait in {@code accept}. */
    private void stop(Failure reason) {
        if (reason.cause() != Cause.CLOSED) {
            failure = reason;
        }
        closeSocket();
    }

    /** Closes the server socket itself too, because accept loops run until {@code isClosed()} is true. */
    void closeSocket() {
        try {
            SocketExceptions.close(socket);
        } finally {
            close();
        }
    }

    /** Frees the port, and resets the connections that were not accepted. */
    public void close() {
        List<EstablishedStream> unaccepted;
        try (var _ = lock.hold()) {
            registrations.forEach(sdp.background::deregister);
            registrations.clear();
            closed = true;
            unaccepted = List.copyOf(ready);
            ready.clear();
            update();
        }
        listeners.forEach(Listener::close);
        sdp.remove(this);
        unaccepted.forEach(connected -> connected.stream().abort());
    }
}
