package dev.verbena.acceptance.disasters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.explain.Explainer;
import dev.verbena.explain.Incident;
import dev.verbena.testkit.Endpoints;
import dev.verbena.testkit.Fabric;
import dev.verbena.testkit.PacketFault;
import dev.verbena.testkit.Step;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.Transport;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code verbena explain} reads the text of every fault that the test kit can inject back to its cause. */
@ParameterizedClass
@EnumSource(names = {"IWARP", "ROCE"})
@Tag("extended")
class ReadBackTest {
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    private final Transport transport;

    @AutoClose
    private final Fabric fabric;

    ReadBackTest(Transport transport) {
        this.transport = transport;
        fabric = Fabric.open(transport);
    }

    private static void assertReadsAs(Cause cause, Object text) throws IOException {
        List<Incident> incidents = new Explainer()
                .read("log", new ByteArrayInputStream(text.toString().getBytes(UTF_8)))
                .explain()
                .incidents();
        assertThat(incidents).as("the incidents in: %s", text).hasSize(1);
        assertThat(incidents.getFirst().causes().getFirst().cause())
                .as("the cause of: %s", text)
                .isEqualTo(cause);
    }

    /** As a program would print it, and as the fabric lists it. */
    private void assertFailsAs(Cause cause, org.assertj.core.api.ThrowableAssert.ThrowingCallable call)
            throws IOException {
        StringWriter trace = new StringWriter();
        RdmaException thrown = catchThrowableOfType(RdmaException.class, call);
        thrown.printStackTrace(new PrintWriter(trace));
        assertReadsAs(cause, trace);
        for (Failure fault : fabric.failures()) {
            assertReadsAs(fault.cause(), fault);
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SUCCESS")
    void aFailedRequest(Status status) throws Exception {
        Connection client = fabric.connect().client();
        fabric.client().failRequest(1, status, 0x81);

        assertFailsAs(status.cause(), () -> client.send(new byte[1]));
    }

    @ParameterizedTest
    @EnumSource
    void aFailedStep(Step step) throws Exception {
        boolean listeners =
                EnumSet.of(Step.LISTEN, Step.TAKE_REQUEST, Step.ACCEPT).contains(step);
        (listeners ? fabric.server() : fabric.client()).failAt(step);

        assertFailsAs(step.cause(), () -> {
            fabric.client().device().createDomain().close();
            fabric.connect();
        });
    }

    @Test
    void aFailedReceive() throws Exception {
        Endpoints pair = fabric.connect();
        fabric.server().failReceive(1);
        var _ = catchThrowable(() -> pair.client().send(new byte[1]));

        assertFailsAs(Cause.BAD_LOCAL_BUFFER, pair.server()::receive);
    }

    /** The other faults of packets are repaired, and so have no text. */
    @Test
    void packetsThatNeverArriveWhole() throws Exception {
        Endpoints pair = fabric.connect();
        fabric.client().disturb(PacketFault.CORRUPT, 1);

        assertFailsAs(transport == Transport.IWARP ? Cause.BAD_CRC : Cause.PEER_UNREACHABLE, () -> {
            pair.client().send(new byte[1]);
            pair.server().receive();
        });
    }

    @Test
    void aPortThatGoesDown() throws Exception {
        Device device = fabric.server().device();
        fabric.server().takePortDown();

        assertReadsAs(Cause.LINK_DOWN, device.pollEvent(DEADLINE).orElseThrow());
    }

    @Test
    void aKilledPeer() throws Exception {
        Endpoints pair = fabric.connect();
        fabric.server().kill();

        assertFailsAs(Cause.PEER_UNREACHABLE, pair.client()::awaitDelivery);
        assertFailsAs(Cause.DEVICE_FAULT, pair.server()::receive);
    }

    @Test
    void anOverrun() throws Exception {
        Endpoints pair = fabric.connect();
        fabric.server().overrunAll();

        assertFailsAs(Cause.QUEUE_OVERRUN, pair.server()::receive);
    }
}
