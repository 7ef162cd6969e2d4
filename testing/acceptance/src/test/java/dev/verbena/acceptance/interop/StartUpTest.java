package dev.verbena.acceptance.interop;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RejectedException;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Connecting to and from siw: MPA's revisions, private data and rejection. */
@Interop
class StartUpTest {
    private static final Link LINK = Link.IWARP_IPV4;
    private static final int CALLS = 50;
    private static final DeviceOptions IWARP = DeviceOptions.defaults().withProvider("iwarp");
    private static final ConnectionOptions GREETING =
            ConnectionOptions.defaults().withPrivateData("from-verbena".getBytes(US_ASCII));

    // A warm JVM can answer siw's reply before siw is ready to read, and the frame must not be left lying there.
    // rping cannot be the peer: it accepts with the caller's read depths, which revision 1 does not state.
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aFirstMessageRightBehindTheReplyIsAlwaysAnswered(int revision, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.guest());
        Capture capture = lab.capture(LINK);
        lab.guestServer(address, cmPeer(lab, "echo", address));

        try (Device device = Device.toward(address, IWARP.withMpaRevision(revision))) {
            for (int call = 0; call < CALLS; call++) {
                try (Connection connection = device.connect(address)) {
                    connection.send(("call " + call).getBytes(US_ASCII));
                    assertThat(connection.receive()).asString(US_ASCII).isEqualTo("call " + call);
                }
            }
        }

        IwarpTraffic traffic = IwarpTraffic.in(capture);
        assertThat(traffic.revisions()).hasSize(2 * CALLS).containsOnly(revision);
        assertThat(traffic.complaints()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void linuxAcceptsWithPrivateDataEachWay(int revision, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.guest());
        Command peer = lab.guestServer(address, cmPeer(lab, "accept", address));

        try (Device device = Device.toward(address, IWARP.withMpaRevision(revision));
                Connection connection = device.connect(address, GREETING)) {
            assertThat(connection.privateData()).asString(US_ASCII).isEqualTo("from-linux");
            // Only an idle siw answers a Read of no bytes properly: a busy one reuses its last request's buffer.
            connection.awaitDelivery();
            peer.awaitOutput("ESTABLISHED");
        }

        assertThat(peer.awaitSuccess()).containsSubsequence("CONNECT_REQUEST \"from-verbena\"", "DISCONNECTED");
    }

    @Test
    void weAcceptWithPrivateDataEachWay(Lab lab) throws Exception {
        try (Device device = Device.at(LINK.host(), IWARP);
                Listener listener = device.listen(0)) {
            Command peer = lab.guest(cmPeer(lab, "call", listener.address()));
            ConnectionRequest request = listener.take(Lab.DEADLINE);
            assertThat(request.privateData()).asString(US_ASCII).isEqualTo("from-linux");

            try (Connection _ = request.accept(GREETING)) {
                peer.awaitOutput("ESTABLISHED \"from-verbena\"");
            }

            assertThat(peer.awaitSuccess()).contains("DISCONNECTED");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void linuxRejectsWithItsReason(int revision, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.guest());
        Command peer = lab.guestServer(address, cmPeer(lab, "reject", address));

        try (Device device = Device.toward(address, IWARP.withMpaRevision(revision))) {
            RejectedException rejection = catchThrowableOfType(RejectedException.class, () -> device.connect(address));

            assertThat(rejection.privateData()).asString(US_ASCII).isEqualTo("from-linux");
        }
        peer.awaitSuccess();
    }

    // Many times, because siw loses the reason only when the end of the stream arrives together with it.
    @Test
    void weRejectWithOurReason(Lab lab) throws Exception {
        lab.capture(LINK);
        try (Device device = Device.at(LINK.host(), IWARP);
                Listener listener = device.listen(0)) {
            Command peer = lab.guest(
                    "for _ in {1..%d}; do %s || exit; done".formatted(CALLS, cmPeer(lab, "call", listener.address())));

            for (int call = 0; call < CALLS; call++) {
                listener.take(Lab.DEADLINE).reject(GREETING.privateData());
            }

            assertThat(peer.awaitSuccess().lines().filter(line -> line.contains("REJECTED")))
                    .hasSize(CALLS)
                    .containsOnly("RDMA_CM_EVENT_REJECTED \"from-verbena\"");
        }
    }

    @Test
    void aPortWhereNobodyListensRejects(Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.guest());

        try (Device device = Device.toward(address, IWARP)) {
            RejectedException rejection = catchThrowableOfType(RejectedException.class, () -> device.connect(address));

            assertThat(rejection.failure().cause()).isEqualTo(Cause.CONNECTION_REJECTED);
            assertThat(rejection.privateData()).isEmpty();
        }
    }

    private static String cmPeer(Lab lab, String role, InetSocketAddress address) throws Exception {
        return "%s %s %s %d from-linux"
                .formatted(lab.compile("cm-peer"), role, address.getAddress().getHostAddress(), address.getPort());
    }
}
