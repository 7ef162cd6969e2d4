package dev.verbena.cli.disk;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.verbena.cli.bench.HeapAllocation;
import dev.verbena.cli.bench.LatencySummary;
import dev.verbena.cli.bench.Timing;
import dev.verbena.cli.output.ProgressBar;
import dev.verbena.cli.output.Text;
import dev.verbena.srp.client.DiskQueue;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Keeps a queue full of requests, and times them. It allocates nothing for each. */
public final class LoadGenerator implements AutoCloseable {
    private static final Duration WAIT = Duration.ofMillis(200);

    /**
     * The warm-up has many rounds. If the JIT never saw one end, it would deoptimize the loop as the measurement
     * starts.
     */
    private static final int WARM_UP_ROUNDS = 20;

    private static final long UNTIMED = Long.MAX_VALUE;

    private enum Phase {
        TIMED,
        FILL,
        READ_BACK
    }

    private final LoadPlan plan;
    private final Extent extent;
    private final long pieces;
    private final DiskQueue queue;
    private final @Nullable BlockVerifier verifier;
    private final ProgressBar bar;
    private final SplittableRandom random = new SplittableRandom();
    private final Histogram latencies = new Histogram(TimeUnit.DAYS.toNanos(1), 3);

    // For each slot of the queue.
    private final long[] pieceOf;
    private final long[] startOf;
    private final boolean[] isRead;

    private long cursor;
    private long reads;
    private long writes;
    private boolean stopped;

    /** The extent is one that the plan has {@linkplain LoadPlan#fit fitted}. */
    public LoadGenerator(LoadPlan plan, Extent extent, ProgressBar bar) throws RdmaException {
        this.plan = plan;
        this.extent = extent;
        this.bar = bar;
        pieces = extent.length() / plan.size();
        pieceOf = new long[plan.depth()];
        startOf = new long[plan.depth()];
        isRead = new boolean[plan.depth()];
        queue = extent.disk().openQueue(plan.depth(), (long) plan.depth() * plan.size());
        // The data is random, since storage may skip or compress zeros.
        for (long at = 0; at < (long) plan.depth() * plan.size(); at += Long.BYTES) {
            queue.memory().set(JAVA_LONG_UNALIGNED, at, random.nextLong());
        }
        int block = extent.disk().blockSize();
        verifier = plan.verify()
                ? new BlockVerifier(queue.memory(), extent.offset() / block, block, plan.size() / block, (int) pieces)
                : null;
    }

    /** Writes the whole extent once, so that reads have something to check. */
    public void fill() throws IOException, InterruptedException {
        drive(Phase.FILL, UNTIMED, "filling");
    }

    /** An interrupt ends it early, with the figures so far. Writes are then flushed and, if asked, read back. */
    public LoadResult run(Timing timing) throws IOException, InterruptedException {
        cursor = 0;
        long roundNanos = timing.warmUp().toNanos() / WARM_UP_ROUNDS;
        for (int round = 0; round < WARM_UP_ROUNDS && roundNanos > 0; round++) {
            drive(Phase.TIMED, roundNanos, "warming up");
        }
        if (stopped) {
            throw new InterruptedException();
        }
        cursor = 0;
        long allocatedBefore = HeapAllocation.bytesSoFar();
        long nanos = drive(Phase.TIMED, timing.measured().toNanos(), Text.lowerCase(plan.mix()));
        long allocated = HeapAllocation.bytesSoFar() - allocatedBefore;
        var result = new LoadResult(reads, writes, nanos, LatencySummary.of(latencies, 1), allocated);
        if (plan.writes()) {
            extent.disk().flush();
            if (verifier != null) {
                cursor = 0;
                drive(Phase.READ_BACK, UNTIMED, "reading back");
            }
        }
        return result;
    }

    /** Returns how long it took until the last request had ended. */
    private long drive(Phase phase, long nanos, String label) throws IOException, InterruptedException {
        reads = 0;
        writes = 0;
        latencies.reset();
        long began = System.nanoTime();
        long now = began;
        for (int slot = 0; slot < plan.depth(); slot++) {
            issue(phase, slot, now);
        }
        while (queue.outstanding() > 0) {
            await(phase);
            now = System.nanoTime();
            collect(phase, now, now - began < nanos && !(stopped && phase == Phase.TIMED));
            if (bar.isDue(now)) {
                String text =
                        String.format(Locale.ROOT, "%s, %,.0f IOPS", label, (reads + writes) * 1e9 / (now - began));
                if (phase == Phase.TIMED) {
                    bar.draw(now - began, nanos, text);
                } else {
                    bar.draw(cursor, pieces, text);
                }
            }
        }
        return now - began;
    }

    private void await(Phase phase) throws InterruptedException {
        try {
            // await does not check for an interrupt when a completion is already waiting.
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            queue.await(WAIT);
        } catch (InterruptedException e) {
            if (stopped || phase != Phase.TIMED) {
                throw e;
            }
            stopped = true;
        }
    }

    private void collect(Phase phase, long now, boolean goOn) throws IOException {
        while (queue.next()) {
            queue.throwIfFailed();
            int slot = (int) queue.id();
            latencies.recordValue(Math.min(now - startOf[slot], latencies.getHighestTrackableValue()));
            if (isRead[slot]) {
                reads++;
            } else {
                writes++;
            }
            if (verifier != null) {
                if (isRead[slot]) {
                    verifier.check((int) pieceOf[slot], place(slot));
                }
                verifier.release((int) pieceOf[slot]);
            }
            if (goOn) {
                issue(phase, slot, now);
            }
        }
    }

    private void issue(Phase phase, int slot, long now) {
        long piece = nextPiece(phase);
        if (piece < 0) {
            return;
        }
        boolean read = phase == Phase.TIMED ? random.nextInt(100) < plan.readPercent() : phase == Phase.READ_BACK;
        if (verifier != null) {
            piece = verifier.claim((int) piece);
            if (!read) {
                verifier.stamp((int) piece, place(slot));
            }
        }
        pieceOf[slot] = piece;
        startOf[slot] = now;
        isRead[slot] = read;
        long offset = extent.offset() + piece * plan.size();
        if (!(read
                ? queue.read(slot, offset, place(slot), plan.size())
                : queue.write(slot, offset, place(slot), plan.size()))) {
            throw new IllegalStateException("the queue is full, though a slot is free");
        }
    }

    /** Negative when a pass over the extent is at its end. */
    private long nextPiece(Phase phase) {
        if (phase == Phase.TIMED) {
            return plan.mix().isRandom() ? random.nextLong(pieces) : cursor++ % pieces;
        }
        if (phase == Phase.READ_BACK) {
            cursor = requireNonNull(verifier).nextWritten((int) cursor);
        }
        return cursor < pieces ? cursor++ : -1;
    }

    private long place(int slot) {
        return (long) slot * plan.size();
    }

    @Nullable
    BlockVerifier verifier() {
        return verifier;
    }

    LoadPlan plan() {
        return plan;
    }

    Extent extent() {
        return extent;
    }

    @Override
    public void close() {
        queue.close();
    }
}
