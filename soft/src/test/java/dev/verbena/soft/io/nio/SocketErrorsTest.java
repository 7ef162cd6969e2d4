package dev.verbena.soft.io.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.soft.net.NetworkException;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.SelectorProviders;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The C library's text may be in any language, so these errors carry none that is English. */
class SocketErrorsTest {
    private static final long MINUTE = Duration.ofMinutes(1).toNanos();
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private static Failure failureOf(IOException error) {
        return NetworkException.toFailure("It failed", error, Cause.DRIVER_BUG);
    }

    @Test
    void aConnectThatTimesOutIsNotTakenForARefusal() {
        IOException timeout = new ConnectException("Die Wartezeit für die Verbindung ist abgelaufen");

        assertThat(failureOf(SocketErrors.ofConnect(SelectorProviders.get(), timeout, MINUTE))
                        .toString())
                .contains("[peer-unreachable]", "Wartezeit");
    }

    @Test
    void aRefusalIsKnownHoweverLateItComes() throws IOException {
        try (SocketChannel deaf = SocketChannel.open().bind(ANY_PORT)) {
            IOException refusal =
                    catchThrowableOfType(IOException.class, () -> SocketChannel.open(deaf.getLocalAddress()));

            assertThat(failureOf(SocketErrors.ofConnect(SelectorProviders.get(), refusal, MINUTE))
                            .cause())
                    .isEqualTo(Cause.CONNECTION_REJECTED);
        }
    }

    @Test
    void aPortInUseIsToldFromOneThatNeedsPrivileges() throws IOException {
        try (SocketChannel first = SocketChannel.open().bind(ANY_PORT);
                SocketChannel second = SocketChannel.open()) {
            IOException inUse = catchThrowableOfType(IOException.class, () -> second.bind(first.getLocalAddress()));

            assertThat(failureOf(SocketErrors.ofBind(SelectorProviders.get(), inUse, 80))
                            .cause())
                    .isEqualTo(Cause.ADDRESS_IN_USE);
        }
        assertThat(failureOf(SocketErrors.ofBind(SelectorProviders.get(), new BindException("Keine Berechtigung"), 80))
                        .toString())
                .contains("[bad-address-config]", "below 1024");
    }

    @Test
    void aSocketThatCannotBeOpenedPointsAtTheLimitOnDescriptors() {
        assertThat(failureOf(SocketErrors.ofOpen(new IOException("Zu viele offene Dateien")))
                        .toString())
                .contains("[resource-limit]", "ulimit -n");
    }
}
