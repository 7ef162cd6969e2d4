package dev.verbena.nio.transport;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Makes the JVM's exit look to a program as it does over TCP, where the kernel finishes the sockets afterwards. */
public final class JvmExit {
    /** For all such closes together. */
    private static final long MAX_LINGER_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final Thread NO_HOOK =
            Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(() -> {});
    private static final AtomicReference<@Nullable Long> DEADLINE = new AtomicReference<>();

    private static volatile boolean halting;

    private JvmExit() {}

    /** The shutdown hooks have ended, and the open streams are about to be ended. */
    public static void beginHalt() {
        halting = true;
    }

    /**
     * Never returns once the halt has begun. Daemon threads still run then, and an error or an end of stream that the
     * halt has caused would make them log a failure or change the exit status.
     */
    static void parkIfHalting() {
        while (halting) {
            var _ = Thread.interrupted();
            LockSupport.park();
        }
    }

    /**
     * How long a close must wait, which is zero unless the JVM is exiting. A device's shutdown hook delivers what was
     * written before it ran, but the program's own hooks run beside it, and may write and close after it has finished.
     */
    static long lingerNanos() {
        try {
            // The JDK has no other way to ask.
            Runtime.getRuntime().removeShutdownHook(NO_HOOK);
            return 0;
        } catch (IllegalStateException exiting) {
            long now = System.nanoTime();
            Long deadline = DEADLINE.compareAndExchange(null, now + MAX_LINGER_NANOS);
            return deadline == null ? MAX_LINGER_NANOS : Math.max(0, deadline - now);
        }
    }
}
