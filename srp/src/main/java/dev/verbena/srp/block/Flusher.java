package dev.verbena.srp.block;

import java.io.Flushable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Flushes a file for many threads. Threads that wait at the same time share one flush.
 *
 * <p>Linux reports a failed write-back once, and drops the data. A later flush would succeed although those writes are
 * lost, so after one failure every flush fails.
 */
final class Flusher implements Flushable {
    private final Flushable file;
    private final AtomicLong begun = new AtomicLong();
    private final ReentrantLock lock = new ReentrantLock();
    private long succeeded;
    private @Nullable IOException failure;

    Flusher(Flushable file) {
        this.file = file;
    }

    @Override
    public void flush() throws IOException {
        long tooEarly = begun.get();
        lock.lock();
        try {
            if (failure != null) {
                throw new IOException(
                        "an earlier flush failed, so writes may be lost: " + failure.getMessage(), failure);
            }
            if (succeeded <= tooEarly) {
                flushNow();
            }
        } finally {
            lock.unlock();
        }
    }

    private void flushNow() throws IOException {
        long number = begun.incrementAndGet();
        try {
            file.flush();
            succeeded = number;
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }
}
