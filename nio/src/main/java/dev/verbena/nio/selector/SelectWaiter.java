package dev.verbena.nio.selector;

import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.progress.ExternalEventSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Does a selector's waiting. With RDMA streams, the completion channel makes their progress, spins, and then sleeps in
 * the JDK's selector. With none, the thread goes straight to the JDK's selector.
 */
final class SelectWaiter implements ExternalEventSource {
    private final JdkSelector jdkSelector;
    private final BooleanSupplier hasWork;
    private final CompletionChannel completions;
    private final AtomicBoolean sleeping = new AtomicBoolean();
    private int streams;
    private boolean slept;

    /** The last timeout, since an event loop mostly gives the same one again. */
    private Duration timeout = Duration.ZERO;

    /** Set by the completion channel, which may call just before the sleep begins. */
    private volatile boolean woken;

    /** Whoever makes {@code hasWork} true from another thread then calls {@link #wakeIfSleeping}. */
    SelectWaiter(JdkSelector jdkSelector, BooleanSupplier hasWork) {
        this.jdkSelector = jdkSelector;
        this.hasWork = hasWork;
        completions = ExternalEventSource.openChannel(this);
    }

    CompletionChannel completions() {
        return completions;
    }

    void addStream() {
        streams++;
    }

    void removeStream() {
        streams--;
    }

    /** Makes the streams' progress, and never waits. */
    void pollStreams() throws IOException {
        if (streams > 0) {
            try {
                completions.poll();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }
    }

    /**
     * Waits until there may be work, and returns whether it slept in the JDK's selector. An interrupt ends the wait, and
     * stays set.
     */
    boolean await(long nanos) throws IOException {
        slept = false;
        try {
            if (streams == 0) {
                sleep(nanos);
            } else {
                if (timeout.toNanos() != nanos) {
                    timeout = Duration.ofNanos(nanos);
                }
                completions.await(timeout);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        return slept;
    }

    @Override
    public boolean isEventLoop() {
        return true;
    }

    @Override
    public boolean poll(long now) {
        if (hasWork.getAsBoolean()) {
            return true;
        }
        try {
            jdkSelector.pollIfDue(now);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return hasWork.getAsBoolean();
    }

    @Override
    public boolean sleep(long nanos) {
        sleeping.set(true);
        try {
            if (!hasWork.getAsBoolean() && !woken) {
                jdkSelector.await(nanos);
                slept = true;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            sleeping.set(false);
            woken = false;
        }
        return hasWork.getAsBoolean();
    }

    @Override
    public void wakeUp() {
        woken = true;
        wakeIfSleeping();
    }

    /** Makes no system call unless the thread sleeps, and then only one, however many threads call. */
    void wakeIfSleeping() {
        if (sleeping.get() && sleeping.compareAndSet(true, false)) {
            jdkSelector.wakeUp();
        }
    }

    void close() {
        completions.close();
    }
}
