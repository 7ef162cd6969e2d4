package dev.verbena.sdp.cm;

import dev.verbena.sdp.protocol.SocketResources;
import dev.verbena.sdp.stream.SocketExceptions;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.sdp.wire.SdpViolation;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.ServiceAddress;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One socket's connect. No method but {@link #await} waits. It is {@link #WRITABLE} once it has finished. */
public final class SdpConnector extends SetupPollable {
    /** For a connect without a timeout. It is about what TCP allows on Linux. */
    private static final long DEFAULT_TIMEOUT_NANOS = Duration.ofMinutes(2).toNanos();

    private static final int FIRST_DYNAMIC_PORT = 49_152;
    private static final int DYNAMIC_PORTS = 16_384;

    private final SdpDevice sdp;
    private final InetSocketAddress peer;
    private final int wantedPort;
    private final boolean timed;
    private final long deadline;
    private boolean byServiceId;
    private int statedPort;
    private @Nullable SocketResources resources;
    private CompletionChannel.@Nullable Registration registration;
    private @Nullable EstablishedStream established;
    private @Nullable IOException error;
    private boolean taken;

    SdpConnector(SdpDevice sdp, InetSocketAddress peer, int localPort, long timeoutNanos) {
        this.sdp = sdp;
        this.peer = peer;
        wantedPort = localPort;
        timed = timeoutNanos > 0 && timeoutNanos < Timeouts.FOREVER;
        deadline = System.nanoTime() + (timed ? timeoutNanos : DEFAULT_TIMEOUT_NANOS);
        byServiceId = sdp.device().info().has(Capability.SERVICE_IDS);
    }

    void start() {
        try (var _ = lock.hold()) {
            if (peer.getPort() == 0) {
                fail(new ConnectException("Connection refused: nothing listens on port 0"));
            }
            advance();
        }
    }

    /** Returns the stream, or null while the connect is pending. */
    public @Nullable EstablishedStream finish() throws IOException {
        try (var _ = lock.hold()) {
            advance();
            if (error != null) {
                throw error;
            }
            taken = established != null;
            return established;
        }
    }

    /** Ends the connect, or resets a stream that {@link #finish} has not returned. */
    public void cancel() {
        try (var _ = lock.hold()) {
            if (taken || error != null) {
                return;
            }
            if (established != null) {
                established.stream().abort();
            }
            fail(SocketExceptions.closed());
        }
    }

    private void onEvent() {
        try (var _ = lock.hold()) {
            advance();
        }
    }

    private void advance() {
        if (established != null || error != null) {
            return;
        }
        try {
            try {
                attempt();
            } catch (RejectedException e) {
                if (!byServiceId) {
                    throw e;
                }
                // A listener on an adapter cannot use a bare service ID, so try the RDMA CM next.
                byServiceId = false;
                endAttempt();
                attempt();
            }
        } catch (RdmaException e) {
            fail(translate(e.failure()));
        } catch (IOException e) {
            fail(e);
        } catch (SdpViolation violation) {
            Failure failure = violation.toFailure("What listens at " + Addresses.format(peer) + " does not speak SDP");
            fail(SocketExceptions.withCause(failure, "Connection refused", ConnectException::new));
        } catch (IllegalArgumentException e) {
            fail(new SocketException("Cannot connect: " + e.getMessage(), e));
        } catch (InterruptedException | RuntimeException | Error e) {
            Failure failure = UnexpectedErrors.toFailure("Connecting to " + Addresses.format(peer) + " failed", e);
            fail(SocketExceptions.withCause(failure, "Cannot connect", SocketException::new));
        }
    }

    private void attempt() throws IOException, SdpViolation, InterruptedException {
        SocketResources opened = resources;
        if (opened == null) {
            opened = sdp.openResources(0);
            resources = opened;
            begin(opened);
        }
        QueuePair queuePair = opened.queuePair();
        // The event only says that the state has changed. Taking it ends the queue pair's readiness.
        var _ = queuePair.pollEvent();
        if (queuePair.state() == QueuePair.State.CONNECTING) {
            if (registration == null) {
                registration = sdp.background.register(channel -> channel.register(queuePair, this::onEvent));
            }
            return;
        }
        queuePair.finishConnect();
        int localPort = statedPort != 0
                ? statedPort
                : queuePair.localAddress().orElseThrow().getPort();
        Hello ack = Hello.decodeAck(queuePair.privateData());
        established = EstablishedStream.start(sdp, opened, ack, localPort, peer, EstablishedStream.Role.ACTIVE);
        resources = null;
        onFinished();
    }

    private void begin(SocketResources opened) throws RdmaException {
        QueuePair queuePair = opened.queuePair();
        InetAddress host = peer.getAddress();
        Duration timeout = Duration.ofNanos(Math.max(1, deadline - System.nanoTime()));
        // A connection to a service ID has no ports but those in the Hello.
        statedPort =
                wantedPort == 0 && byServiceId ? FIRST_DYNAMIC_PORT + queuePair.number() % DYNAMIC_PORTS : wantedPort;
        Hello hello = opened.hello(statedPort);
        if (byServiceId) {
            ServiceAddress service = new ServiceAddress(host, Hello.serviceId(peer.getPort()));
            queuePair.beginConnect(service, hello.encode(sdp.device().address(), host), timeout);
        } else {
            boolean fits = sdp.device().info().limit(Limit.CONNECT_DATA_BYTES) >= Hello.FULL_BYTES;
            queuePair.beginConnect(peer, hello.encode(fits ? Hello.FULL_BYTES : Hello.SHORT_BYTES, host), timeout);
        }
    }

    private IOException translate(Failure failure) {
        if (failure.cause() == Cause.CONNECTION_REJECTED) {
            return SocketExceptions.withCause(failure, "Connection refused", ConnectException::new);
        }
        return timed && System.nanoTime() - deadline >= 0
                ? SocketExceptions.withCause(failure, "Connect timed out", SocketTimeoutException::new)
                : SocketExceptions.withCause(failure, "Cannot connect", ConnectException::new);
    }

    private void fail(IOException reason) {
        error = reason;
        onFinished();
    }

    private void onFinished() {
        endAttempt();
        sdp.remove(this);
        setReadiness(WRITABLE);
    }

    private void endAttempt() {
        if (registration != null) {
            sdp.background.deregister(registration);
            registration = null;
        }
        if (resources != null) {
            resources.close();
            resources = null;
        }
    }
}
