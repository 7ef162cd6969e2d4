package dev.verbena.soft.memory;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.support.Threads;
import java.io.File;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Brings the pages of a mapped file into the page cache before one connection sends them. It does so on another thread,
 * because a page fault under the group's lock would make all the group's connections wait for the disk. Every method
 * needs that lock.
 */
public final class PageLoader {
    /** The bytes that are checked, or loaded, at a time. */
    private static final int MAX_RANGE = 1 << 20;

    /** For a smaller message, the check's system call would be a large part of the cost. */
    private static final int MIN_MESSAGE = 8 << 10;

    private static final int MAX_THREADS = 16;
    private static final int MAX_WAITING = 4096;

    /** On Windows the JDK reports every page as not loaded. */
    private static final boolean CAN_CHECK = File.separatorChar != '\\';

    private static final Executor THREADS = newExecutor();

    private final ProgressGroup group;
    private final Runnable onLoaded;

    /** The bytes of the message that have been checked. */
    private long checked;

    private boolean cached;
    private boolean loading;
    private boolean loaded;
    private boolean closed;

    /** Runs {@code onLoaded} under the group's lock whenever a load ends. */
    public PageLoader(ProgressGroup group, Runnable onLoaded) {
        this.group = group;
        this.onLoaded = onLoaded;
    }

    private static Executor newExecutor() {
        var executor = new ThreadPoolExecutor(
                MAX_THREADS,
                MAX_THREADS,
                1,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_WAITING),
                task -> Threads.daemon("verbena-page-loader", task));
        executor.allowCoreThreadTimeOut(true);
        return executor;
    }

    /**
     * Returns whether the next bytes of a message may be sent now. If not, a load has begun, and the same call succeeds
     * after it.
     *
     * @param rest all that is left of the message, in one region
     * @param sent the bytes of the message that came before
     */
    public boolean prepare(SgeCursor rest, long sent, int bytes) throws RegionUnavailable {
        if (sent == 0) {
            checked = 0;
            cached = false;
        }
        if (sent + bytes <= checked || sent + rest.remaining() < MIN_MESSAGE) {
            return true;
        }
        SoftMemoryRegion region = rest.region();
        if (!region.isMapped() || !CAN_CHECK) {
            return true;
        }
        int length = (int) Math.min(rest.remaining(), MAX_RANGE);
        cached = region.isLoaded(group, rest.offset(), length);
        // Pages that a load did not bring in may be gone from the file. The caller's copy finds that out.
        if (!cached && !loaded && startLoad(region, rest.offset(), length)) {
            return false;
        }
        loaded = false;
        checked = sent + length;
        return true;
    }

    private boolean startLoad(SoftMemoryRegion region, long offset, long length) {
        try {
            THREADS.execute(() -> {
                try {
                    region.load(offset, length);
                } finally {
                    group.run(this::endLoad);
                }
            });
            loading = true;
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            // With no thread to load them, the pages are faulted in by the copy.
        }
        return loading;
    }

    private void endLoad() {
        if (loading && !closed) {
            loading = false;
            loaded = true;
            onLoaded.run();
        }
    }

    public boolean isLoading() {
        return loading;
    }

    /** Whether the bytes that were last prepared are in a mapped file, and were found in the page cache. */
    public boolean foundCached() {
        return cached;
    }

    /** A load that is under way will end with no callback. */
    public void close() {
        closed = true;
    }
}
