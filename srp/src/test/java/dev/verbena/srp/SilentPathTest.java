package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A path that falls silent, as when a host or a switch loses power. */
class SilentPathTest {
    private final TestDisk disk = new TestDisk("one", LoopbackTarget.MIB);

    private final LoopbackTarget loopback = new LoopbackTarget("iwarp", disk);

    private final BlackHoleProxy proxy = new BlackHoleProxy(loopback.address);

    SilentPathTest() throws IOException {}

    /** The proxy first, or each device would wait for its peer's goodbye. */
    @AfterEach
    void close() throws IOException {
        try (loopback) {
            proxy.close();
        }
    }

    @Test
    void whatWasInFlightFailsOverButForCompareAndWrite() throws Exception {
        InitiatorOptions hasty =
                loopback.options().withCommandTimeout(Duration.ofSeconds(2)).withAbortTimeout(Duration.ofMillis(50));
        SrpInitiator initiator = loopback.keep(SrpInitiator.connect(List.of(proxy.address, loopback.address), hasty));
        DiskQueue queue = initiator.disk(0).openQueue(2, 1024);
        queue.memory().asSlice(512).copyFrom(MemorySegment.ofArray(LoopbackTarget.random(1, 512)));

        proxy.startDropping();
        queue.compareAndWrite(1, 0, 0, 512);
        queue.write(2, 512, 512, 512);

        assertThatThrownBy(LoopbackTarget.finishOne(queue)::throwIfFailed)
                .hasMessageContainingAll("COMPARE AND WRITE", "[timed-out]");
        LoopbackTarget.drain(queue);
        assertThat(initiator.address()).isEqualTo(loopback.address);
        assertThat(disk.calls).containsExactly("write 512");
        assertThat(disk.at(512, 512)).isEqualTo(LoopbackTarget.random(1, 512));
    }

    @Test
    void aResetDoesNotWaitForAnotherInitiatorThatHasGone() throws Exception {
        RawInitiator gone =
                loopback.keep(new RawInitiator(Device.at(LoopbackTarget.freshHost(), loopback.deviceOptions)));
        gone.connect(proxy.address, RawInitiator.login(2, 0));
        // The second command fetches its data only when the first has ended, and by then nothing gets through.
        disk.hold("write");
        gone.send(RawInitiator.immediate(1, 0, new byte[512]));
        gone.send(
                RawInitiator.direct(2, 0, RawInitiator.write(1, 1), RawInitiator.OUT_DIRECT, gone.expose(new byte[512]))
                        .put(29, (byte) 2));
        gone.call(RawInitiator.management(3, 0, 1, 99));
        proxy.startDropping();
        disk.release();
        proxy.awaitLoss();

        assertThat(loopback.raw().call(RawInitiator.management(1, 0, 8, 0)).code())
                .isZero();
    }
}
