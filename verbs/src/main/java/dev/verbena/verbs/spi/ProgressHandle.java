package dev.verbena.verbs.spi;

import java.util.concurrent.locks.LockSupport;

/**
 * What a waiting thread needs from one progress group: its clock, its network I/O, and how to sleep. The defaults suit
 * an adapter, which makes progress by itself. No method needs a lock.
 */
public interface ProgressHandle {
    ProgressHandle ADAPTER = new ProgressHandle() {};

    /** Nanoseconds on the group's clock. */
    default long now() {
        return System.nanoTime();
    }

    /** Does a bounded amount of the network I/O, unless another thread is doing it. Never waits. */
    default void poll() {}

    /** Asks to poll in a loop. If that is allowed, {@link #endSpin} must follow. */
    default boolean beginSpin() {
        return true;
    }

    default void endSpin() {}

    /** The caller stops polling to sleep, so the provider must do the network I/O. {@link #endSleep} must follow. */
    default void beginSleep() {}

    default void endSleep() {}

    /** Sleeps until the thread is unparked or interrupted or the time is up, or for no reason. */
    default void park(long nanos) {
        LockSupport.parkNanos(this, nanos);
    }
}
