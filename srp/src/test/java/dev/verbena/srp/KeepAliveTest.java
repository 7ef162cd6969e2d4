package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.srp.server.TargetEvent;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The target's probe of a silent iWARP initiator that has Linux's GUID, 0. */
class KeepAliveTest {
    private final LoopbackTarget loopback = new LoopbackTarget("iwarp", new TestDisk("one", LoopbackTarget.MIB));

    KeepAliveTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        loopback.close();
    }

    @Test
    @Tag("extended")
    void anInitiatorThatDoesNotAnswerIsLoggedAndDroppedAndNoOtherIs() throws Exception {
        RawInitiator other = loopback.raw(RawInitiator.login(7, 0));
        RawInitiator alive = loopback.raw(RawInitiator.login(0, 0));
        RawInitiator silent = loopback.raw(RawInitiator.login(0, 0));

        for (int probes = 0; probes < 3; probes++) {
            ByteBuffer request = alive.receive();
            assertThat(request.get(0)).isEqualTo((byte) 0x81);
            assertThat(request.getInt(4)).as("the credits that it grants").isZero();
            alive.send(creditResponse(request.getLong(8)));
        }

        silent.awaitHangUp();
        assertThat(loopback.pollEvent(TargetEvent.Kind.FAULT).toString())
                .contains(
                        silent.device.address().getHostAddress(),
                        "has not answered a keep-alive for 15 s",
                        "[peer-unreachable]");
        assertThat(alive.call(RawInitiator.testUnitReady(1, 0)).credits()).isOne();
        assertThat(other.call(RawInitiator.testUnitReady(1, 0)).status()).isZero();
    }

    @Test
    void anAnswerToNoProbeClosesTheChannel() throws Exception {
        RawInitiator raw = loopback.raw(RawInitiator.login(0, 0));

        raw.send(creditResponse(0));

        raw.awaitHangUp();
        assertThat(loopback.pollEvent(TargetEvent.Kind.FAULT).toString()).contains("no SRP_CRED_REQ to answer");
    }

    private static ByteBuffer creditResponse(long tag) {
        return ByteBuffer.allocate(16).put(0, (byte) 0x41).putLong(8, tag);
    }

    @Test
    @Tag("extended")
    void theEmptyWriteThatProbesOtherInitiatorsHasAKeyOtherThanZero(@TempDir Path folder) throws Exception {
        Path capture = folder.resolve("initiator.pcap");
        RawInitiator raw = loopback.keep(
                new RawInitiator(Device.at(LoopbackTarget.freshHost(), loopback.deviceOptions.withCapture(capture))));
        raw.connect(loopback.address, RawInitiator.login(7, 0));

        LoopbackTarget.await("a probe", () -> loopback.device.counters().get("writes_sent") > 0);
        assertThat(raw.call(RawInitiator.testUnitReady(1, 0)).status()).isZero();

        // An FPDU of 14 bytes that is a whole Write, and then its STag.
        assertThat(HexFormat.of().formatHex(Files.readAllBytes(capture)))
                .contains("000ec140")
                .doesNotContain("000ec140" + "00000000");
    }
}
