package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.args.TargetName;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.SrpInitiator;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * A target process is killed again and again under two write loads. LUN 0 has this test's writers, whose every
 * acknowledged write is looked for in the file after each kill. LUN 1 has {@code disk load --verify}.
 */
@Tag("extended")
class KilledTargetTest {
    private static final int KILLS = 20;
    private static final int WRITERS = 4;
    private static final int PIECES_EACH = 16;

    /** Too large for immediate data, so that the target fetches it. The other load's writes are immediate. */
    private static final int PIECE_BYTES = 16 << 10;

    @AutoClose
    private final Jvms jvms = new Jvms();

    @TempDir
    Path folder;

    /** For each piece, the number of its last write that was acknowledged. */
    private final AtomicLongArray acknowledged = new AtomicLongArray(WRITERS * PIECES_EACH);

    private final Semaphore writesDone = new Semaphore(0);
    private volatile boolean writing = true;

    @Test
    @Timeout(300)
    void theInitiatorCarriesOnAndEveryAcknowledgedWriteIsInTheFile() throws Exception {
        Path image = folder.resolve("0.img");
        Path stamped = folder.resolve("1.img");
        String serve = "target " + image + " " + stamped + " --create 1m --listen ";
        // No outgoing connection has this address, so none can take the port while the target is down.
        Jvms.Listening target = jvms.serve(serve + "127.0.0.44:0");
        String address = target.address();

        try (SrpInitiator initiator =
                        SrpInitiator.connect(TargetName.parse(address).resolve());
                Run load = Run.start("disk load " + address
                        + " --lun 1 --rw randrw --verify --yes --json --warmup 0 --seconds 3600")) {
            RemoteDisk disk = initiator.disk(0);
            List<Future<Boolean>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(writer -> startWriter(disk, writer))
                    .toList();
            for (int kill = 0; kill < KILLS; kill++) {
                awaitBothLoads(stamped, writers);

                assertThat(Jvms.exitStatus(target.process().destroyForcibly()))
                        .as("128 + SIGKILL")
                        .isEqualTo(137);

                checkFile(image);
                target = jvms.serve(serve + address);
            }
            awaitBothLoads(stamped, writers);
            writing = false;
            for (Future<Boolean> writer : writers) {
                writer.get();
            }
            load.close();

            checkFile(image);
            assertThat(initiator.counters().get("reconnects")).isGreaterThanOrEqualTo(KILLS);
            JsonNode report = load.awaitExit(0).json();
            assertThat(report.requiredAt("/counters/reconnects").asInt()).isGreaterThanOrEqualTo(KILLS);
            assertThat(report.requiredAt("/verify/checked_blocks").asLong()).isPositive();
        } finally {
            writing = false;
        }
    }

    /** Fills its pieces in turn, each word with the number of the write. */
    private Future<Boolean> startWriter(RemoteDisk disk, int writer) {
        var task = new FutureTask<>(() -> {
            long[] words = new long[PIECE_BYTES / Long.BYTES];
            for (long number = 1; writing; number++) {
                int piece = writer * PIECES_EACH + (int) (number % PIECES_EACH);
                Arrays.fill(words, number);
                disk.write((long) piece * PIECE_BYTES, MemorySegment.ofArray(words));
                acknowledged.set(piece, number);
                writesDone.release();
            }
            return true;
        });
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    private void awaitBothLoads(Path stamped, List<Future<Boolean>> writers) throws Exception {
        long deadline = System.nanoTime() + Run.DEADLINE.toNanos();
        byte[] before = Files.readAllBytes(stamped);
        writesDone.drainPermits();
        while (!writesDone.tryAcquire(50, 100, TimeUnit.MILLISECONDS)
                || Arrays.equals(before, Files.readAllBytes(stamped))) {
            for (Future<Boolean> writer : writers) {
                assertThat(writer.isDone() && writer.get())
                        .as("a writer has stopped")
                        .isFalse();
            }
            assertThat(deadline - System.nanoTime())
                    .as("time left for both loads to go on")
                    .isPositive();
        }
    }

    /** A piece may also hold some or all of the one write that was in flight. */
    private void checkFile(Path image) throws IOException {
        LongBuffer words = ByteBuffer.wrap(Files.readAllBytes(image))
                .order(ByteOrder.nativeOrder())
                .asLongBuffer();
        for (int piece = 0; piece < acknowledged.length(); piece++) {
            long last = acknowledged.get(piece);
            LongSummaryStatistics found = LongStream.generate(words::get)
                    .limit(PIECE_BYTES / Long.BYTES)
                    .summaryStatistics();
            assertThat(found.getMin()).as("the oldest write in piece %d", piece).isGreaterThanOrEqualTo(last);
            assertThat(found.getMax())
                    .as("the newest write in piece %d", piece)
                    .isLessThanOrEqualTo(last + PIECES_EACH);
        }
    }
}
