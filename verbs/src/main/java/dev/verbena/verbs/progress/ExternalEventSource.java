package dev.verbena.verbs.progress;

import dev.verbena.verbs.CompletionChannel;

/** What a {@link CompletionChannel}'s thread waits for besides RDMA, such as a JDK selector, and so where it sleeps. */
public interface ExternalEventSource {
    /**
     * Called between the polls of a spin, so it must decide for itself how often to make a system call. Returns true if
     * something is ready, which ends the wait.
     */
    boolean poll(long now);

    /** Blocks until something is ready, and then returns true. It also returns at the timeout, or on an interrupt. */
    boolean sleep(long nanos);

    /** Ends the sleep that is in progress, or else the next. A provider's lock may be held. */
    void wakeUp();

    /** Whether the thread is a program's event loop, for {@link SpinPolicy#forEventLoop}. */
    default boolean isEventLoop() {
        return false;
    }

    /** Whether a large transfer is under way, for {@link SpinPolicy#budget}. */
    default boolean isInBulkTransfer() {
        return false;
    }

    /**
     * Opens a channel that sleeps in the source. Unlike in the API's channels, a resource that has been closed stays
     * ready until its registration is closed, so that its action learns of it.
     */
    static CompletionChannel openChannel(ExternalEventSource source) {
        return CompletionWaiter.access().openChannel(source);
    }
}
