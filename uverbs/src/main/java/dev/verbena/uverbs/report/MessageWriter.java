package dev.verbena.uverbs.report;

import java.time.Duration;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Prints messages on a thread of its own, because standard error may be a pipe that nobody reads, and the device must
 * not wait for that. The caller limits their number, and makes one call at a time.
 */
final class MessageWriter {
    private final Consumer<String> out;
    private final Queue<String> waiting = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;
    private @Nullable Thread thread;

    MessageWriter(Consumer<String> out) {
        this.out = out;
    }

    void print(String message) {
        waiting.add(message);
        if (thread == null) {
            thread = Thread.ofPlatform().name("verbena-messages").daemon().start(this::printUntilClosed);
        }
        LockSupport.unpark(thread);
    }

    private void printUntilClosed() {
        while (!closed || !waiting.isEmpty()) {
            String message = waiting.poll();
            if (message == null) {
                LockSupport.park(this);
            } else {
                out.accept(message);
            }
        }
    }

    /** Waits for the messages to be printed, for at most this long. */
    void close(Duration patience) {
        closed = true;
        if (thread != null) {
            LockSupport.unpark(thread);
            try {
                var _ = thread.join(patience);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
