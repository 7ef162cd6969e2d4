package dev.verbena.verbs;

import dev.verbena.verbs.connection.CompletionThread;
import dev.verbena.verbs.connection.NonBlockingFuture;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.ConnectionFailures;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A fixed amount of registered memory, from which buffers of any length are taken. When it is used up, takers wait in
 * order, which holds back a program that asks for data faster than it consumes it. Safe from any thread.
 *
 * <p>Its memory is one region with {@link Access#READ_SINK}, so a buffer never costs a registration. A buffer takes a
 * multiple of 512 bytes.
 */
public final class BufferPool implements AutoCloseable {
    private static final int UNIT_BYTES = 512;
    static final long MAX_BYTES = 64L << 30;
    private static final ScopedValue<BufferPool> SERVING = ScopedValue.newInstance();

    /** One who waits for a buffer. */
    private record Taker(long length, CompletableFuture<PooledBuffer> future) {}

    final MemoryRegion region;
    private final ProgressLock lock = new ProgressLock();
    private final int unitCount;
    private final BitSet used = new BitSet();
    private final BitSet starts = new BitSet();
    private final @Nullable PooledBuffer[] byFirstUnit;
    private final SequencedSet<Taker> takers = new LinkedHashSet<>();
    private final AtomicBoolean servingDue = new AtomicBoolean();
    private int usedUnits;

    BufferPool(MemoryRegion region) {
        this.region = region;
        unitCount = unitsOf(region.length());
        byFirstUnit = new PooledBuffer[unitCount];
    }

    static long roundUp(long bytes) {
        return (long) unitsOf(bytes) * UNIT_BYTES;
    }

    private static int unitsOf(long bytes) {
        return (int) Math.ceilDiv(bytes, UNIT_BYTES);
    }

    /**
     * Takes a buffer, and waits for room if there is none.
     *
     * @throws IllegalArgumentException if the whole pool is shorter than {@code length} bytes
     * @throws RdmaException with {@link Cause#TIMED_OUT} if no room comes in time, or {@link Cause#CLOSED}
     */
    public PooledBuffer take(long length, Duration timeout) throws RdmaException, InterruptedException {
        long nanos = Timeouts.nanos(timeout);
        ConnectionFailures.checkInterrupt();
        CompletableFuture<PooledBuffer> future = takeAsync(length);
        if (isServing()) {
            // This is a taker's callback, and its thread cannot serve the others while it waits.
            serveTakersLater();
        }
        try {
            return future.get(nanos, TimeUnit.NANOSECONDS);
        } catch (ExecutionException closed) {
            throw Failures.closed("buffer pool");
        } catch (TimeoutException e) {
            abandon(future);
            throw Failure.of(
                            Cause.TIMED_OUT,
                            "No buffer of " + Failures.bytes(length) + " came free within " + Timeouts.describe(nanos),
                            "The pool has " + Failures.bytes(region.length()) + ", of which " + freeBytes()
                                    + " are free.")
                    .withAdvice("Check that every buffer is closed, also after a failure, or make the pool larger.")
                    .toException();
        } catch (InterruptedException | RuntimeException e) {
            abandon(future);
            throw e;
        }
    }

    private static void abandon(CompletableFuture<PooledBuffer> future) {
        if (!future.cancel(false) && future.state() == Future.State.SUCCESS) {
            future.resultNow().close();
        }
    }

    /**
     * As {@link #take}, without waiting. If there is no room, the future is completed by another thread that uses the
     * pool, as by closing a buffer, or by one of {@link ForkJoinPool#commonPool}. Cancelling it gives up its place.
     * Cancelling a future that depends on it does not, and the buffer must then still be closed.
     */
    public CompletableFuture<PooledBuffer> takeAsync(long length) {
        Checks.between("length", length, 0, region.length());
        CompletableFuture<PooledBuffer> future = new NonBlockingFuture<>();
        Taker taker = new Taker(length, future);
        try (var _ = lock.hold()) {
            PooledBuffer buffer = takers.isEmpty() && region.lifetime.isOpen() ? allocate(length) : null;
            if (buffer != null) {
                future.complete(buffer);
                return future;
            }
            takers.addLast(taker);
        }
        var _ = future.whenComplete((_, _) -> forget(taker));
        serveTakers();
        return future;
    }

    /** A taker that is still in the queue has given up, and may have held shorter ones back. */
    private void forget(Taker taker) {
        boolean gaveUp;
        try (var _ = lock.hold()) {
            gaveUp = takers.remove(taker);
        }
        if (gaveUp) {
            serveTakers();
        }
    }

    /** The bytes that no buffer holds. They may be in several pieces. */
    public long freeBytes() {
        try (var _ = lock.hold()) {
            return (long) (unitCount - usedUnits) * UNIT_BYTES;
        }
    }

    /** Takes the first free run that is long enough, which keeps the memory in use small and so in the cache. */
    private @Nullable PooledBuffer allocate(long length) {
        int units = unitsOf(length);
        for (int start = units == 0 ? 0 : used.nextClearBit(0); start <= unitCount - units; ) {
            int end = used.nextSetBit(start);
            if (end < 0 || end - start >= units) {
                var buffer = new PooledBuffer(
                        this, region.memory().asSlice((long) start * UNIT_BYTES, length), start, units);
                mark(buffer, true);
                return buffer;
            }
            start = used.nextClearBit(end);
        }
        return null;
    }

    private void mark(PooledBuffer buffer, boolean inUse) {
        if (buffer.units > 0) {
            used.set(buffer.firstUnit, buffer.firstUnit + buffer.units, inUse);
            starts.set(buffer.firstUnit, inUse);
            byFirstUnit[buffer.firstUnit] = inUse ? buffer : null;
            usedUnits += inUse ? buffer.units : -buffer.units;
        }
    }

    void giveBack(PooledBuffer buffer) {
        boolean awaited;
        try (var _ = lock.hold()) {
            if (!buffer.closed && buffer.users == 0) {
                mark(buffer, false);
            }
            buffer.closed = true;
            awaited = !takers.isEmpty();
        }
        if (awaited && !CompletionThread.isAnyCurrent()) {
            serveTakers();
        } else if (awaited && servingDue.compareAndSet(false, true)) {
            // Callbacks close their buffers in batches, and a taker that is woken for each would keep interrupting
            // them.
            CompletionThread.afterCallbacks(() -> {
                servingDue.set(false);
                serveTakers();
            });
        }
    }

    /** The offset of memory in the pool's region, or -1 if it is not there. */
    long offsetOf(MemorySegment memory) {
        long offset = memory.address() - region.memory().address();
        return memory.isNative() && memory.byteSize() > 0 && offset >= 0 && offset < region.length() ? offset : -1;
    }

    /** Keeps the buffer that holds a range from being handed out again, until the returned action runs. */
    Runnable retain(long offset, long length) {
        try (var _ = lock.hold()) {
            int first = starts.previousSetBit((int) (offset / UNIT_BYTES));
            PooledBuffer buffer = first < 0 ? null : byFirstUnit[first];
            if (buffer == null || buffer.closed || offset + length > ((long) first + buffer.units) * UNIT_BYTES) {
                throw new IllegalStateException("The memory is that of a pooled buffer which has been closed ["
                        + Cause.BAD_LOCAL_BUFFER.id() + "]");
            }
            buffer.users++;
            return () -> release(buffer);
        }
    }

    private void release(PooledBuffer buffer) {
        try (var _ = lock.hold()) {
            if (--buffer.users == 0 && buffer.closed) {
                mark(buffer, false);
                serveTakersLater();
            }
        }
    }

    /** For a caller that holds a connection's or the device's lock, under which no callback may run. */
    void serveTakersLater() {
        try (var _ = lock.hold()) {
            if (!takers.isEmpty()) {
                ForkJoinPool.commonPool().execute(this::serveTakers);
            }
        }
    }

    /**
     * Completes takers' futures with no lock held. A callback that closes its buffer at once must not recurse, so the
     * thread that is serving goes on for it.
     */
    private void serveTakers() {
        if (isServing()) {
            return;
        }
        ScopedValue.where(SERVING, this).run(() -> {
            while (serveOldest()) {
                // Each turn has served one.
            }
        });
    }

    private boolean isServing() {
        return SERVING.isBound() && SERVING.get().equals(this);
    }

    private boolean serveOldest() {
        Taker taker;
        PooledBuffer buffer = null;
        try (var _ = lock.hold()) {
            if (takers.isEmpty()) {
                return false;
            }
            taker = takers.getFirst();
            if (region.lifetime.isOpen() && !taker.future().isDone()) {
                buffer = allocate(taker.length());
                if (buffer == null) {
                    return false;
                }
            }
            takers.removeFirst();
        }
        if (buffer == null) {
            taker.future().completeExceptionally(Failures.closed("buffer pool"));
        } else if (!taker.future().complete(buffer)) {
            buffer.close();
        }
        return true;
    }

    /** Frees the memory, that of open buffers too, and fails those who wait. A request that still uses it fails. */
    @Override
    public void close() {
        region.close();
    }

    @Override
    public String toString() {
        return "buffer pool of " + Failures.bytes(region.length());
    }
}
