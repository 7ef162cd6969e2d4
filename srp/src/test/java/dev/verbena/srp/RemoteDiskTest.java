package dev.verbena.srp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.block.BlockOptions;
import dev.verbena.srp.client.Direction;
import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.ScsiException;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.TargetEvent;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce", "shm"})
class RemoteDiskTest {
    private final TestDisk served = new TestDisk("one", 16 * LoopbackTarget.MIB);
    private final LoopbackTarget loopback;
    private final SrpInitiator initiator;
    private final RemoteDisk disk;

    RemoteDiskTest(String provider) throws Exception {
        BlockDevice readOnly = BlockDevice.memory(
                LoopbackTarget.MIB, BlockOptions.defaults().withBlockSize(4096).withReadOnly(true));
        loopback = new LoopbackTarget(provider, served, readOnly);
        loopback.keep(served);
        loopback.keep(readOnly);
        initiator = loopback.connect();
        disk = initiator.disk(0);
    }

    @AfterEach
    void close() throws IOException {
        loopback.close();
    }

    @Test
    void itKnowsItsDisks() throws Exception {
        assertThat(initiator.luns()).containsExactly(0, 1);
        assertThat(disk.serial()).isEqualTo("one");
        assertThat(disk.identity())
                .startsWith("naa.")
                .isNotEqualTo(initiator.disk(1).identity());
        assertThat(disk.size()).isEqualTo(16 * LoopbackTarget.MIB);
        assertThat(disk.maxTransferBytes()).isEqualTo(8 * LoopbackTarget.MIB);
        assertThat(disk.isReadOnly()).isFalse();
        assertThat(initiator.disk(1).isReadOnly()).isTrue();
        assertThat(initiator.disk(1).blockSize()).isEqualTo(4096);
        assertThatThrownBy(() -> initiator.disk(2)).hasMessage("The target has no LUN 2");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 512, 8192, 8704, (9 << 20) + 512})
    void whatIsWrittenIsReadBack(int bytes) throws Exception {
        byte[] data = LoopbackTarget.random(bytes, bytes);
        byte[] back = new byte[bytes];

        disk.write(1024, MemorySegment.ofArray(data));
        disk.read(1024, MemorySegment.ofArray(back));

        assertThat(Arrays.mismatch(back, data)).isEqualTo(-1);
        assertThat(Arrays.mismatch(served.at(1024, bytes), data)).isEqualTo(-1);
    }

    @Test
    void aFlushAndAForcedWriteAreAcknowledgedOnlyOnceTheDiskHasFlushed() throws Exception {
        DiskQueue queue = disk.openQueue(3, 512);
        served.hold("flush");
        queue.flush(1);
        queue.writeThrough(2, 512, 0, 512);
        queue.submit();
        LoopbackTarget.await("the write", () -> served.calls.contains("write 512"));
        served.awaitHeld(2);

        queue.write(3, 0, 0, 512);
        assertThat(LoopbackTarget.finishOne(queue).id()).isEqualTo(3);
        assertThat(queue.await(Duration.ZERO)).isZero();

        served.release();
        LoopbackTarget.drain(queue);
        assertThat(served.calls).containsExactly("write 512", "write 0", "flush", "flush");
    }

    @Test
    void unmappedBlocksReadAsZeros() throws Exception {
        Arrays.fill(served.bytes, (byte) 1);

        disk.unmap(512, 1024);

        assertThat(served.at(511, 1026)).startsWith(1, 0).endsWith(0, 1);
    }

    @Test
    void compareAndWriteCountsExactlyAmongSeveralInitiators() throws Exception {
        List<Callable<Void>> counters = new ArrayList<>();
        for (RemoteDisk each : List.of(
                disk, disk, loopback.connect().disk(0), loopback.connect().disk(0))) {
            counters.add(() -> {
                MemorySegment old = MemorySegment.ofArray(new long[64]);
                for (int done = 0; done < 50; ) {
                    each.read(0, old);
                    MemorySegment next = MemorySegment.ofArray(new long[64]);
                    next.set(JAVA_LONG, 0, old.get(JAVA_LONG, 0) + 1);
                    done += each.compareAndWrite(0, old, next) ? 1 : 0;
                }
                return null;
            });
        }
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Void> counter : threads.invokeAll(counters)) {
                counter.get();
            }
        }
        assertThat(MemorySegment.ofArray(served.bytes).get(JAVA_LONG_UNALIGNED, 0))
                .isEqualTo(200);
    }

    @Test
    void manyVirtualThreadsShareADisk() throws Exception {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var results = IntStream.range(0, 300)
                    .mapToObj(index -> threads.submit(() -> {
                        byte[] back = new byte[16_384];
                        disk.write(index * 16_384L, MemorySegment.ofArray(LoopbackTarget.random(index, back.length)));
                        disk.read(index * 16_384L, MemorySegment.ofArray(back));
                        return Arrays.equals(back, LoopbackTarget.random(index, back.length));
                    }))
                    .toList();
            for (Future<Boolean> result : results) {
                assertThat(result.get()).isTrue();
            }
        }
    }

    @Test
    void aQueueDeeperThanTheCreditsEndsEachCommandOnce() throws Exception {
        DiskQueue queue = disk.openQueue(500, 500 * 512);
        queue.memory().copyFrom(MemorySegment.ofArray(LoopbackTarget.random(1, 500 * 512)));
        for (long id = 0; id < 500; id++) {
            assertThat(queue.write(id, id * 512, id * 512, 512)).isTrue();
        }
        assertThat(queue.flush(500)).isFalse();

        List<Long> ended = new ArrayList<>();
        while (queue.outstanding() > 0) {
            LoopbackTarget.finishOne(queue).throwIfFailed();
            ended.add(queue.id());
        }
        assertThat(ended).hasSize(500).doesNotHaveDuplicates();
        assertThat(served.at(0, 500 * 512)).isEqualTo(LoopbackTarget.random(1, 500 * 512));
    }

    @Test
    void callsMayUseMoreMemoryAtOnceThanIsKeptBetweenThem() throws Exception {
        byte[] flush = {0x35, 0, 0, 0, 0, 0, 0, 0, 0, 0};
        Callable<Integer> call =
                () -> disk.execute(flush, Direction.IN, MemorySegment.ofArray(new byte[4 * LoopbackTarget.MIB]));
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int round = 0; round < 2; round++) {
                served.hold("flush");
                var results = IntStream.range(0, 5)
                        .mapToObj(_ -> threads.submit(call))
                        .toList();
                served.awaitHeld(5);
                served.release();
                for (Future<Integer> result : results) {
                    assertThat(result.get()).isZero();
                }
            }
        }
    }

    @Test
    void aRawCommandTellsHowMuchItMoved() throws Exception {
        byte[] readCapacity = {0x25, 0, 0, 0, 0, 0, 0, 0, 0, 0};
        byte[] answer = new byte[64];

        assertThat(disk.execute(readCapacity, Direction.IN, MemorySegment.ofArray(answer)))
                .isEqualTo(8);
        assertThat(ByteBuffer.wrap(answer).getInt(4)).isEqualTo(512);
    }

    @Test
    void aDisksErrorReachesTheCallerAndTheTargetsLog() throws Exception {
        served.error = new IOException("the platter fell off");

        var failure =
                catchThrowableOfType(ScsiException.class, () -> disk.write(1024, MemorySegment.ofArray(new byte[512])));

        assertThat(failure)
                .hasMessage("WRITE of 1 block at block 2 on LUN 0 failed: MEDIUM ERROR: write error (3/0C/00)");
        assertThat(failure.senseCode()).isEqualTo(0x0C00);
        assertThat(loopback.pollEvent(TargetEvent.Kind.DISK_ERROR).toString())
                .contains("LUN 0", "the platter fell off");
    }

    @Test
    void misuseThrowsAtTheCallAndNamesTheArgument() throws Exception {
        DiskQueue queue = disk.openQueue(1, 512);

        assertThatThrownBy(() -> queue.read(1, 100, 0, 512)).hasMessageContaining("offset 100");
        assertThatThrownBy(() -> queue.read(1, disk.size(), 0, 512)).hasMessageContaining("do not fit the disk");
        assertThatThrownBy(() -> queue.read(1, 0, 1, 512)).hasMessageContaining("memoryOffset 1");
        assertThatThrownBy(() -> queue.read(1, 0, 0, 9 * LoopbackTarget.MIB)).hasMessageContaining("at most 8388608");
        assertThatThrownBy(() -> queue.execute(1, new byte[17], Direction.NONE, 0, 0))
                .hasMessageContaining("cdb");
        assertThatThrownBy(queue::id).hasMessageContaining("next()");
        assertThatThrownBy(() -> loopback.options().withIdentifiers(1, 0)).hasMessageContaining("guid is 0");
        assertThat(queue.outstanding()).isZero();
    }

    @Test
    void aClosedQueuesMemoryIsFreedOnlyWhenTheTargetIsDoneWithIt() throws Exception {
        DiskQueue queue = disk.openQueue(1, 512);
        served.hold("read");
        queue.read(1, 0, 0, 512);
        queue.submit();
        served.awaitHeld(1);

        queue.close();
        assertThat(queue.memory().scope().isAlive()).isTrue();
        served.release();

        LoopbackTarget.await(
                "the memory to be freed", () -> !queue.memory().scope().isAlive());
        assertThat(initiator.counters()).containsEntry("reconnects", 0L);
    }

    @Test
    void anInterruptEndsOneCallAndClosingEndsAll() throws Exception {
        served.hold("flush");
        FutureTask<Throwable> interrupted = new FutureTask<>(() -> catchThrowable(disk::flush));
        FutureTask<Throwable> closed = new FutureTask<>(() -> catchThrowable(disk::flush));
        Thread first = Thread.startVirtualThread(interrupted);
        served.awaitHeld(1);
        Thread.startVirtualThread(closed);
        served.awaitHeld(2);

        first.interrupt();
        assertThat(interrupted.get()).isInstanceOf(InterruptedIOException.class);
        disk.read(0, MemorySegment.ofArray(new byte[512]));

        initiator.close();
        assertThat(closed.get()).hasMessageContaining("[closed]");
        assertThatThrownBy(disk::flush).isInstanceOf(RdmaException.class).hasMessageContaining("[closed]");
    }
}
