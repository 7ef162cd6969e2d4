package dev.verbena.uverbs.report;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A stream that never blocks, for any thread. Standard error may be a pipe that nobody reads, and the device must not wait
 * for that, so another thread does the writing.
 */
public final class MessageWriter extends OutputStream {
    /** All that a run ever prints. The rest is dropped. */
    static final int MAX_BYTES = 1 << 20;

    private final OutputStream out;
    private final Duration closeTimeout;
    private final Queue<byte[]> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicLong written = new AtomicLong();
    private final AtomicBoolean started = new AtomicBoolean();
    private final Thread thread;
    private volatile boolean closed;

    /** @param closeTimeout how long closing waits for {@code out} to take what is left */
    public MessageWriter(OutputStream out, Duration closeTimeout) {
        this.out = out;
        this.closeTimeout = closeTimeout;
        thread = new Thread("verbena-messages") {
            @Override
            public void run() {
                writeUntilClosed();
            }
        };
        thread.setDaemon(true);
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    /** The bytes leave in one write, so a program's own output does not break into them. */
    @Override
    public void write(byte[] bytes, int offset, int length) {
        if (written.addAndGet(length) <= MAX_BYTES) {
            waiting.add(Arrays.copyOfRange(bytes, offset, offset + length));
            if (started.compareAndSet(false, true)) {
                thread.start();
            }
            LockSupport.unpark(thread);
        }
    }

    private void writeUntilClosed() {
        while (!closed || !waiting.isEmpty()) {
            byte[] message = waiting.poll();
            try {
                if (message == null) {
                    LockSupport.park(this);
                } else {
                    out.write(message);
                }
            } catch (IOException e) {
                // There is nowhere left to say so. The report still has the faults and the findings.
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        try {
            if (thread.isAlive()) {
                var _ = thread.join(closeTimeout);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
