package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers that check all they read, while their commands are aborted, their LUN is reset and their login is replaced. */
@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce", "shm"})
class AbortStressTest {
    private static final int BLOWS = 16;
    private static final int WRITERS = 6;
    private static final int AREA = 64 << 10;

    private final TestDisk served = new TestDisk("one", LoopbackTarget.MIB);
    private final LoopbackTarget loopback;
    private final AtomicLong reads = new AtomicLong();
    private volatile boolean over;

    AbortStressTest(String provider) throws IOException {
        loopback = new LoopbackTarget(provider, served);
        loopback.keep(served);
    }

    @AfterEach
    void close() throws IOException {
        loopback.close();
    }

    @Test
    void noReadShowsAnythingButTheLastWrite() throws Exception {
        SrpInitiator initiator = loopback.connect(loopback.options().withIdentifiers(0, 1));
        RemoteDisk disk = initiator.disk(0);
        RawInitiator stranger = loopback.raw(RawInitiator.login(2, 0));
        SplittableRandom random = new SplittableRandom(1);
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Void>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(index -> threads.submit(() -> keepChecking(disk, index)))
                    .toList();
            try {
                for (int blow = 0; blow < BLOWS; blow++) {
                    // Some writes are stuck in the disk when it strikes, and land only after they were sent again.
                    served.hold("write " + random.nextInt(WRITERS) * AREA);
                    awaitUnlessOneFails("a write to be held", () -> served.held.get() > 0, writers);
                    served.holdNoMore();
                    long retries = initiator.counters().get("retries");
                    if (blow % 4 == 3) {
                        takeItsName();
                    } else {
                        assertThat(stranger.call(RawInitiator.management(1, 0, 8, 0))
                                        .code())
                                .isZero();
                    }
                    awaitUnlessOneFails("a retry", () -> initiator.counters().get("retries") > retries, writers);
                    long calm = reads.get() + 4 * WRITERS;
                    served.release();
                    awaitUnlessOneFails("more reads", () -> reads.get() > calm && served.held.get() == 0, writers);
                }
            } finally {
                over = true;
                served.release();
            }
            for (Future<Void> writer : writers) {
                writer.get();
            }
        }
        assertThat(initiator.counters().get("reconnects")).isPositive();
    }

    private void takeItsName() throws Exception {
        try {
            loopback.raw(RawInitiator.login(1, 0)).close();
        } catch (RdmaException e) {
            // The initiator took it back before this login was through.
        }
    }

    private static void awaitUnlessOneFails(String what, BooleanSupplier condition, List<Future<Void>> writers)
            throws Exception {
        LoopbackTarget.await(
                what, () -> condition.getAsBoolean() || writers.stream().anyMatch(Future::isDone));
        for (Future<Void> writer : writers) {
            if (writer.isDone()) {
                writer.get();
            }
        }
    }

    private Void keepChecking(RemoteDisk disk, int index) throws IOException {
        SplittableRandom random = new SplittableRandom(index);
        while (!over) {
            byte[] data = LoopbackTarget.random(random.nextLong(), 512 << random.nextInt(8));
            byte[] back = new byte[data.length];
            disk.write((long) index * AREA, MemorySegment.ofArray(data));
            disk.read((long) index * AREA, MemorySegment.ofArray(back));
            assertThat(Arrays.mismatch(back, data)).isEqualTo(-1);
            reads.incrementAndGet();
        }
        return null;
    }
}
