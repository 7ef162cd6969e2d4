package dev.verbena.sdp;

import dev.verbena.sdp.protocol.SocketResources;
import dev.verbena.sdp.stream.SocketExceptions;
import dev.verbena.sdp.stream.SocketWaits;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.sdp.wire.SdpViolation;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.ServiceAddress;
import dev.verbena.verbs.support.Addresses;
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

/** One socket's attempt to connect, which another thread can cancel. */
final class SocketConnector {
    /** For a connect without a timeout. It is about what TCP allows on Linux. */
    private static final int DEFAULT_TIMEOUT_MILLIS = 120_000;

    private static final int FIRST_DYNAMIC_PORT = 49_152;
    private static final int DYNAMIC_PORTS = 16_384;

    private final ProgressLock lock = new ProgressLock();
    private final Sdp sdp;
    private final InetSocketAddress peer;
    private @Nullable SocketResources resources;
    private boolean cancelled;

    SocketConnector(Sdp sdp, InetSocketAddress peer) {
        this.sdp = sdp;
        this.peer = peer;
    }

    EstablishedStream connect(int timeoutMillis, Closeable socket) throws IOException {
        if (peer.getPort() == 0) {
            throw new ConnectException("Connection refused: nothing listens on port 0");
        }
        long deadline =
                System.nanoTime() + SocketWaits.nanos(timeoutMillis == 0 ? DEFAULT_TIMEOUT_MILLIS : timeoutMillis);
        try {
            if (sdp.deviceInfo().has(Capability.SERVICE_IDS)) {
                try {
                    return attempt(true, deadline, socket);
                } catch (RejectedException e) {
                    // A listener on an adapter cannot use a bare service ID, so try the RDMA CM next.
                }
            }
            return attempt(false, deadline, socket);
        } catch (RdmaException e) {
            checkNotCancelled();
            throw translate(e.failure(), timeoutMillis > 0 && System.nanoTime() - deadline >= 0);
        } catch (IllegalStateException e) {
            checkNotCancelled();
            Failure failure = UnexpectedErrors.toFailure("Connecting to " + Addresses.format(peer) + " failed", e);
            throw SocketExceptions.withCause(failure, "Cannot connect", SocketException::new);
        } catch (SdpViolation violation) {
            Failure failure = violation.toFailure("What listens at " + Addresses.format(peer) + " does not speak SDP");
            throw SocketExceptions.withCause(failure, "Connection refused", ConnectException::new);
        }
    }

    private EstablishedStream attempt(boolean byServiceId, long deadline, Closeable socket)
            throws IOException, SdpViolation {
        SocketResources opened = sdp.openResources();
        try {
            try (var _ = lock.hold()) {
                checkNotCancelled();
                resources = opened;
            }
            QueuePair queuePair = opened.queuePair();
            // A connection to a service ID has no ports but those in the Hello.
            int port = byServiceId ? FIRST_DYNAMIC_PORT + queuePair.number() % DYNAMIC_PORTS : 0;
            begin(queuePair, SocketResources.hello(port), Duration.ofNanos(Math.max(1, deadline - System.nanoTime())));
            SocketWaits.await(
                    _ -> {
                        queuePair.finishConnect();
                        return true;
                    },
                    SocketWaits.nanos(0),
                    socket);
            int localPort =
                    byServiceId ? port : queuePair.localAddress().orElseThrow().getPort();
            return EstablishedStream.start(
                    sdp,
                    opened,
                    Hello.decodeAck(queuePair.privateData()),
                    localPort,
                    peer,
                    EstablishedStream.Role.ACTIVE);
        } catch (IOException | SdpViolation | RuntimeException | Error e) {
            opened.close();
            throw e;
        }
    }

    private void begin(QueuePair queuePair, Hello hello, Duration timeout) throws RdmaException {
        InetAddress host = peer.getAddress();
        if (hello.port() != 0) {
            ServiceAddress service = new ServiceAddress(host, Hello.serviceId(peer.getPort()));
            queuePair.beginConnect(service, hello.encode(sdp.address(), host), timeout);
        } else {
            boolean fits = sdp.deviceInfo().limit(Limit.CONNECT_DATA_BYTES) >= Hello.FULL_BYTES;
            queuePair.beginConnect(peer, hello.encode(fits ? Hello.FULL_BYTES : Hello.SHORT_BYTES, host), timeout);
        }
    }

    private static IOException translate(Failure failure, boolean late) {
        if (failure.cause() == Cause.CONNECTION_REJECTED) {
            return SocketExceptions.withCause(failure, "Connection refused", ConnectException::new);
        }
        return late
                ? SocketExceptions.withCause(failure, "Connect timed out", SocketTimeoutException::new)
                : SocketExceptions.withCause(failure, "Cannot connect", ConnectException::new);
    }

    private void checkNotCancelled() throws SocketException {
        try (var _ = lock.hold()) {
            if (cancelled) {
                throw SocketExceptions.closed();
            }
        }
    }

    void cancel() {
        try (var _ = lock.hold()) {
            cancelled = true;
            if (resources != null) {
                resources.queuePair().close();
            }
        }
    }
}
