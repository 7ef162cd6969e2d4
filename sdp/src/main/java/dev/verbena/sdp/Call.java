package dev.verbena.sdp;

import dev.verbena.sdp.stream.Blocking;
import dev.verbena.sdp.stream.Endpoint;
import dev.verbena.sdp.stream.Errors;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.sdp.wire.Violation;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.ServiceAddress;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One socket's attempt to connect, which another thread can call off. */
final class Call {
    /** For a connect without a timeout. It is about what TCP allows on Linux. */
    private static final int DEFAULT_TIMEOUT_MILLIS = 120_000;

    private static final int FIRST_DYNAMIC_PORT = 49_152;
    private static final int DYNAMIC_PORTS = 16_384;

    private final ProgressLock lock = new ProgressLock();
    private final Sdp sdp;
    private final InetSocketAddress peer;
    private @Nullable Endpoint endpoint;
    private boolean abandoned;

    Call(Sdp sdp, InetSocketAddress peer) {
        this.sdp = sdp;
        this.peer = peer;
    }

    Connected make(int timeoutMillis, Closeable socket) throws IOException {
        if (peer.getPort() == 0) {
            throw new ConnectException("Connection refused: nothing listens on port 0");
        }
        long deadline = System.nanoTime() + Blocking.nanos(timeoutMillis == 0 ? DEFAULT_TIMEOUT_MILLIS : timeoutMillis);
        try {
            if (sdp.device.info().has(Capability.SERVICE_IDS)) {
                try {
                    return attempt(true, deadline, socket);
                } catch (RejectedException e) {
                    // A listener on an adapter can have no service ID, and is found through the RDMA CM.
                }
            }
            return attempt(false, deadline, socket);
        } catch (RdmaException e) {
            checkWanted();
            throw translate(e.failure(), timeoutMillis > 0 && System.nanoTime() - deadline >= 0);
        } catch (IllegalStateException e) {
            checkWanted();
            Failure failure = UnexpectedErrors.toFailure("Connecting to " + Connected.text(peer) + " failed", e);
            throw Errors.because(failure, "Cannot connect", SocketException::new);
        } catch (Violation violation) {
            Failure failure = violation.toFailure("What listens at " + Connected.text(peer) + " does not speak SDP");
            throw Errors.because(failure, "Connection refused", ConnectException::new);
        }
    }

    private Connected attempt(boolean byServiceId, long deadline, Closeable socket) throws IOException, Violation {
        Endpoint opened = sdp.openEndpoint();
        try {
            try (var _ = lock.hold()) {
                checkWanted();
                endpoint = opened;
            }
            QueuePair queuePair = opened.queuePair();
            // A connection to a service ID has no ports but those in the Hello.
            int port = byServiceId ? FIRST_DYNAMIC_PORT + queuePair.number() % DYNAMIC_PORTS : 0;
            begin(queuePair, Endpoint.hello(port), Duration.ofNanos(Math.max(1, deadline - System.nanoTime())));
            Blocking.await(
                    _ -> {
                        queuePair.finishConnect();
                        return true;
                    },
                    Blocking.nanos(0),
                    socket);
            int localPort =
                    byServiceId ? port : queuePair.localAddress().orElseThrow().getPort();
            return Connected.start(
                    sdp, opened, Hello.decodeAck(queuePair.privateData()), localPort, peer, Connected.Role.CALLER);
        } catch (IOException | Violation | RuntimeException | Error e) {
            opened.close();
            throw e;
        }
    }

    private void begin(QueuePair queuePair, Hello hello, Duration timeout) throws RdmaException {
        InetAddress host = peer.getAddress();
        if (hello.port() != 0) {
            ServiceAddress service = new ServiceAddress(host, Hello.serviceId(peer.getPort()));
            queuePair.beginConnect(service, hello.encode(sdp.device.address(), host), timeout);
        } else {
            boolean fits = sdp.device.info().limit(Limit.CONNECT_DATA_BYTES) >= Hello.FULL_BYTES;
            queuePair.beginConnect(peer, hello.encode(fits ? Hello.FULL_BYTES : Hello.SHORT_BYTES, host), timeout);
        }
    }

    private static IOException translate(Failure failure, boolean late) {
        if (failure.cause() == Cause.CONNECTION_REJECTED) {
            return Errors.because(failure, "Connection refused", ConnectException::new);
        }
        return late
                ? Errors.because(failure, "Connect timed out", SocketTimeoutException::new)
                : Errors.because(failure, "Cannot connect", ConnectException::new);
    }

    private void checkWanted() throws SocketException {
        try (var _ = lock.hold()) {
            if (abandoned) {
                throw Errors.closed();
            }
        }
    }

    void abandon() {
        try (var _ = lock.hold()) {
            abandoned = true;
            if (endpoint != null) {
                endpoint.queuePair().close();
            }
        }
    }
}
