package dev.verbena.verbs.spi;

/**
 * Tracks a device's resources, to find leaks. It is called on the thread that makes each one, under the device's lock.
 */
@FunctionalInterface
public interface ResourceWatcher {
    /**
     * Takes a noun such as {@code queue pair} and a way to close that resource, and returns what to run when it closes.
     */
    Runnable opened(String kind, Runnable close);
}
