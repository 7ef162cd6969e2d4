package dev.verbena.srp;

import static dev.verbena.srp.LoopbackTarget.random;
import static dev.verbena.srp.RawInitiator.immediate;
import static dev.verbena.srp.RawInitiator.login;
import static dev.verbena.srp.RawInitiator.management;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.ScsiException;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.TargetEvent;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A disk whose writes have been quick is written by the thread that polls, and may still stall or fail at any time. */
@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce"})
class PollingWorkerTest {
    private static final int ABORT_TASK = 1;
    private static final int LAST_BLOCK = LoopbackTarget.MIB - 512;

    private final TestDisk disk = new TestDisk("one", LoopbackTarget.MIB);
    private final LoopbackTarget loopback;

    private interface Write {
        void run() throws Exception;
    }

    PollingWorkerTest(String provider) throws Exception {
        loopback = new LoopbackTarget(provider, disk, new TestDisk("two", LoopbackTarget.MIB));
        loopback.keep(disk);
    }

    @AfterEach
    void close() throws IOException {
        loopback.close();
    }

    private static ByteBuffer writeToOtherLun(long tag) {
        return immediate(tag, 0, new byte[512]).put(21, (byte) 1);
    }

    private boolean pollingWorkerWrote() {
        return disk.lastWriter.getName().equals("verbena-srp-polling-worker");
    }

    /** Writes until the polling worker does it, and on until one write that is preempted would not change that. */
    private void warmUp(Write write) throws Exception {
        long deadline = System.nanoTime() + LoopbackTarget.DEADLINE.toNanos();
        for (int inARow = 0; inARow < 100; inARow = pollingWorkerWrote() ? inARow + 1 : 0) {
            assertThat(deadline - System.nanoTime()).as("time left").isPositive();
            write.run();
        }
        disk.calls.clear();
    }

    /** Leaves a write with tag 1 held in the disk, on the polling worker. */
    private void stall(RawInitiator raw) throws Exception {
        while (true) {
            warmUp(() -> raw.call(immediate(1, 0, new byte[512])));
            disk.hold("write");
            raw.send(immediate(1, 0, random(1, 512)));
            disk.awaitHeld(1);
            disk.holdNoMore();
            if (pollingWorkerWrote()) {
                return;
            }
            disk.release();
            raw.response();
        }
    }

    private DiskQueue warmQueue(SrpInitiator initiator) throws Exception {
        DiskQueue queue = initiator.disk(0).openQueue(16, 512);
        warmUp(() -> {
            queue.write(0, LAST_BLOCK, 0, 512);
            LoopbackTarget.drain(queue);
        });
        return queue;
    }

    @Test
    void aStalledWriteHoldsUpNoOtherLunCommandOrLogin() throws Exception {
        RawInitiator raw = loopback.raw();
        stall(raw);

        assertThat(raw.call(writeToOtherLun(2)).tag()).isEqualTo(2);
        assertThat(raw.call(immediate(3, 0, new byte[512])).tag()).isEqualTo(3);
        assertThat(loopback.raw(login(2, 0))
                        .call(immediate(4, 0, new byte[512]))
                        .status())
                .isZero();
        disk.release();

        assertThat(raw.response().tag()).isEqualTo(1);
        warmUp(() -> raw.call(immediate(1, 0, new byte[512])));
    }

    @Test
    void theWritesThatArrivedWithAStalledOneEndWithoutIt() throws Exception {
        DiskQueue queue = warmQueue(loopback.connect());
        disk.hold("write 2048");
        for (int block = 0; block < 16; block++) {
            queue.write(block, block * 512L, 0, 512);
        }

        for (int ended = 0; ended < 15; ended++) {
            assertThat(LoopbackTarget.finishOne(queue).id()).isNotEqualTo(4);
        }
        disk.release();

        LoopbackTarget.drain(queue);
        assertThat(disk.calls).hasSize(16).doesNotHaveDuplicates();
    }

    @Test
    void aStalledWriteIsAbortedAtOnceAndNeverLandsOnALaterOne() throws Exception {
        RawInitiator raw = loopback.raw();
        stall(raw);

        assertThat(raw.call(management(2, 0, ABORT_TASK, 1)).code()).isZero();
        raw.send(immediate(3, 0, random(2, 512)));
        assertThat(raw.call(writeToOtherLun(4)).tag()).isEqualTo(4);
        disk.release();

        assertThat(raw.response().tag()).isEqualTo(3);
        assertThat(disk.at(0, 512)).isEqualTo(random(2, 512));
    }

    @Test
    void aLoginReplacesOneWhoseWriteIsStalledAndItsOwnWriteLandsLast() throws Exception {
        stall(loopback.raw());

        RawInitiator next = loopback.raw();
        loopback.pollEvent(TargetEvent.Kind.LOGOUT);
        next.send(immediate(1, 0, random(2, 512)));
        assertThat(next.call(writeToOtherLun(2)).tag()).isEqualTo(2);
        disk.release();

        assertThat(next.response().status()).isZero();
        assertThat(disk.at(0, 512)).isEqualTo(random(2, 512));
    }

    @Test
    void aForcedWriteAmongQuickOnesStillWaitsForItsFlush() throws Exception {
        DiskQueue queue = warmQueue(loopback.connect());
        disk.hold("flush");
        queue.writeThrough(1, 0, 0, 512);
        queue.write(2, 512, 0, 512);

        assertThat(LoopbackTarget.finishOne(queue).id()).isEqualTo(2);
        disk.awaitHeld(1);
        assertThat(queue.await(Duration.ZERO)).isZero();
        disk.release();

        LoopbackTarget.drain(queue);
        assertThat(disk.calls).containsSubsequence("write 0", "flush");
    }

    @Test
    void aFullDiskFailsOnlyTheWriteThatMeetsIt() throws Exception {
        SrpInitiator initiator = loopback.connect();
        warmQueue(initiator);
        MemorySegment block = MemorySegment.ofArray(random(3, 512));

        disk.error = new IOException("No space left on device");
        assertThatThrownBy(() -> initiator.disk(0).write(0, block)).isInstanceOf(ScsiException.class);
        disk.error = null;

        initiator.disk(0).write(0, block);
        assertThat(disk.at(0, 512)).isEqualTo(random(3, 512));
        assertThat(initiator.counters()).containsEntry("reconnects", 0L);
    }
}
