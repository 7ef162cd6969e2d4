package dev.verbena.soft.io.nio;

import dev.verbena.soft.net.NetworkException;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.Failures;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.TimeUnit;

/**
 * Finds the cause of a failed socket call. The JDK gives no errno: it throws one type for several errors, with the C
 * library's text, which is in the user's language. Where the type and the call do not settle it, the text is compared
 * with that of an error which is provoked on purpose, on this host.
 */
final class SocketErrors {
    private static final InetSocketAddress ANY_LOOPBACK_PORT =
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    /** Linux retransmits a SYN at least once, so no connect times out sooner than this. */
    private static final long SHORTEST_TCP_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private SocketErrors() {}

    /** For {@code socket} and {@code accept}. */
    static NetworkException ofOpen(IOException error) {
        return new NetworkException(error, summary -> Failures.noSocket(summary, error));
    }

    /** For an error that comes before any packet is sent. */
    static NetworkException ofAddress(IOException error) {
        return because(Cause.BAD_ADDRESS_CONFIG, error);
    }

    /** A {@link ConnectException} is ECONNREFUSED or ETIMEDOUT. */
    static IOException ofConnect(SelectorProvider provider, IOException error, long elapsedNanos) {
        boolean timedOut = error instanceof ConnectException
                && elapsedNanos >= SHORTEST_TCP_TIMEOUT_NANOS
                && differsFrom(
                        provider,
                        error,
                        ConnectException.class,
                        (bound, other) -> other.connect(bound.getLocalAddress()));
        return timedOut ? because(Cause.PEER_UNREACHABLE, error) : error;
    }

    /** A {@link BindException} is EADDRINUSE, EACCES or EADDRNOTAVAIL. */
    static IOException ofBind(SelectorProvider provider, IOException error, int port) {
        if (error instanceof BindException
                && !differsFrom(
                        provider, error, BindException.class, (bound, other) -> other.bind(bound.getLocalAddress()))) {
            return error;
        }
        if (port == 0 || port >= FIRST_UNPRIVILEGED_PORT) {
            return ofAddress(error);
        }
        return new NetworkException(
                error,
                summary -> Failure.of(Cause.BAD_ADDRESS_CONFIG, summary, Failures.systemSaid(error))
                        .withAdvice("Check the port: those below 1024 need privileges."));
    }

    private static NetworkException because(Cause cause, IOException error) {
        return new NetworkException(error, summary -> Failure.of(cause, summary, Failures.systemSaid(error)));
    }

    /** A call that must fail, given a socket that is bound but not listening, and a new one. */
    private interface FailingCall {
        void run(SocketChannel bound, SocketChannel other) throws IOException;
    }

    /** Returns false too if the reference error cannot be provoked, since it is the commoner one. */
    private static boolean differsFrom(
            SelectorProvider provider, IOException error, Class<? extends IOException> type, FailingCall call) {
        try (SocketChannel bound = provider.openSocketChannel();
                SocketChannel other = provider.openSocketChannel()) {
            bound.bind(ANY_LOOPBACK_PORT);
            // Without blocking, since the caller holds its group's lock. Loopback answers before the call returns.
            other.configureBlocking(false);
            call.run(bound, other);
            if (other.isConnectionPending()) {
                other.finishConnect();
            }
            return false;
        } catch (IOException reference) {
            return type.isInstance(reference) && !systemText(reference).equals(systemText(error));
        }
    }

    /** With the property jdk.includeInExceptions, the JDK appends the address. */
    private static String systemText(IOException error) {
        return String.valueOf(error.getMessage()).split(": ", 2)[0];
    }
}
