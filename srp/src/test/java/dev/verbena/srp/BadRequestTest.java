package dev.verbena.srp;

import static dev.verbena.srp.RawInitiator.IN_DIRECT;
import static dev.verbena.srp.RawInitiator.OUT_DIRECT;
import static dev.verbena.srp.RawInitiator.OUT_INDIRECT;
import static dev.verbena.srp.RawInitiator.command;
import static dev.verbena.srp.RawInitiator.describe;
import static dev.verbena.srp.RawInitiator.direct;
import static dev.verbena.srp.RawInitiator.immediate;
import static dev.verbena.srp.RawInitiator.login;
import static dev.verbena.srp.RawInitiator.read;
import static dev.verbena.srp.RawInitiator.testUnitReady;
import static dev.verbena.srp.RawInitiator.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.srp.server.TargetEvent;
import dev.verbena.verbs.MemoryRegion;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each bad request closes its own channel with a reason, and leaves the disk and another initiator alone. */
@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce", "shm"})
class BadRequestTest {
    private final TestDisk disk = new TestDisk("one", LoopbackTarget.MIB);
    private final LoopbackTarget loopback;
    private final RawInitiator raw;
    private final RawInitiator bystander;

    BadRequestTest(String provider) throws Exception {
        loopback = new LoopbackTarget(provider, disk);
        raw = loopback.raw();
        bystander = loopback.raw(login(2, 0));
    }

    @AfterEach
    void nobodyElseWasHarmed() throws Exception {
        try (loopback) {
            disk.release();
            assertThat(bystander.call(testUnitReady(1, 0)).status()).isZero();
            LoopbackTarget.await("the bad channel to go", () -> loopback.target.channels() == 1);
            assertThat(disk.calls).noneMatch(call -> call.startsWith("write"));
        }
    }

    static Stream<Arguments> malformed() {
        byte[] write = write(0, 1);
        return Stream.of(
                Arguments.of("needs 16", ByteBuffer.allocate(0)),
                Arguments.of("needs 48", ByteBuffer.allocate(47).put(0, (byte) 2)),
                Arguments.of("needs 48", ByteBuffer.allocate(20).put(0, (byte) 1)),
                Arguments.of("opcode 0x55", ByteBuffer.allocate(48).put(0, (byte) 0x55)),
                Arguments.of("long CDB", command(1, 0, write, 0, 0).put(31, (byte) 0xFC)),
                Arguments.of("format 7", command(1, 0, write, 0x70, 16)),
                Arguments.of("direct descriptor", command(1, 0, write, OUT_DIRECT, 15)),
                Arguments.of(
                        "indirect descriptors",
                        command(1, 0, write, OUT_INDIRECT, 20).put(6, (byte) 255)),
                Arguments.of(
                        "at most 4096", command(1, 0, write, OUT_INDIRECT, 20).putInt(60, 0xFFFF_FFF0)),
                Arguments.of(
                        "whole descriptors",
                        command(1, 0, write, OUT_INDIRECT, 20).putInt(60, 17)),
                Arguments.of("carries 1", command(1, 0, write, OUT_INDIRECT, 36).put(6, (byte) 1)),
                Arguments.of(
                        "add up to 0", command(1, 0, write, OUT_INDIRECT, 20).putInt(64, 512)),
                Arguments.of(
                        "immediate data has 580", immediate(1, 0, new byte[512]).putInt(48, -1)),
                Arguments.of("did not agree", command(1, 0, read(0, 1), 0x03, 600)),
                Arguments.of("message-too-long", immediate(1, 0, new byte[8704])));
    }

    @ParameterizedTest
    @MethodSource("malformed")
    void aMalformedRequest(String words, ByteBuffer request) throws Exception {
        raw.send(request);

        assertClosedFor(words);
    }

    @Test
    void aFetchedTableThatDoesNotAddUp() throws Exception {
        raw.send(describe(command(1, 0, write(0, 1), OUT_INDIRECT, 20), raw.expose(new byte[32]), 0, 32)
                .putInt(512));

        assertClosedFor("add up to 0");
    }

    @Test
    void aKeyThatOpensNothing() throws Exception {
        raw.send(command(1, 0, write(0, 1), OUT_DIRECT, 16)
                .putLong(4096)
                .putInt(2)
                .putInt(512));

        assertClosedFor("bad-remote-buffer");
    }

    @Test
    void aTagThatIsInUse() throws Exception {
        disk.hold("read");
        raw.send(direct(5, 0, read(0, 1), IN_DIRECT, raw.expose(new byte[512])));
        raw.send(immediate(5, 0, new byte[512]));

        assertClosedFor("tag 0x5 for two requests");
    }

    @Test
    void aRequestWithNoCredit() throws Exception {
        MemoryRegion buffer = raw.expose(new byte[512]);
        disk.hold("read");
        for (int tag = 0; tag <= 128; tag++) {
            raw.send(direct(tag, 0, read(0, 1), IN_DIRECT, buffer));
        }

        assertClosedFor("no credit left");
    }

    private void assertClosedFor(String words) throws InterruptedException {
        raw.awaitHangUp();
        assertThat(loopback.pollEvent(TargetEvent.Kind.FAULT).toString())
                .contains(words)
                .doesNotContain("\n");
    }
}
