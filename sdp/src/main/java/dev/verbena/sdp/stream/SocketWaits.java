package dev.verbena.sdp.stream;

import dev.verbena.verbs.support.Timeouts;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Handles interrupts as the JDK's sockets do: a virtual thread's socket is closed, and a platform thread keeps waiting.
 */
public final class SocketWaits {
    /** A wait that can be restarted after an interrupt. */
    public interface Wait {
        /** Returns false if the time is up. */
        boolean await(long nanos) throws IOException, InterruptedException;
    }

    private SocketWaits() {}

    /** A socket's timeout, of which 0 means none, in nanoseconds. */
    public static long nanos(int millis) {
        return millis == 0 ? Timeouts.FOREVER : TimeUnit.MILLISECONDS.toNanos(millis);
    }

    /** Waits, and keeps the thread's interrupt status. If {@code socket} is null, an interrupt closes nothing. */
    public static boolean await(Wait wait, long nanos, @Nullable Closeable socket) throws IOException {
        boolean timed = nanos != Timeouts.FOREVER;
        long start = timed ? System.nanoTime() : 0;
        boolean interrupted = false;
        try {
            for (long left = nanos; ; left = timed ? Math.max(0, start + nanos - System.nanoTime()) : nanos) {
                try {
                    return wait.await(left);
                } catch (InterruptedException e) {
                    interrupted = true;
                    if (socket != null && Thread.currentThread().isVirtual()) {
                        socket.close();
                        throw new SocketException("Closed by interrupt");
                    }
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
