package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Work on another thread, whose outcome the test takes under a deadline. */
public final class Task<T> implements AutoCloseable {
    enum Kind {
        PLATFORM,
        VIRTUAL
    }

    private final FutureTask<T> future;
    private final Thread thread;

    Task(Kind kind, Callable<T> work) {
        future = new FutureTask<>(work);
        thread =
                (kind == Kind.VIRTUAL ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(future);
    }

    /** Spins, politely, for a condition that has no wait of its own. */
    public static void until(String what, Callable<Boolean> condition) throws Exception {
        long start = System.nanoTime();
        while (!condition.call()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .as("the wait until %s", what)
                    .isLessThan(PATIENCE);
            LockSupport.parkNanos(100_000);
        }
    }

    /** Returns what the work returned, or throws what it threw. */
    public T result() throws Exception {
        try {
            return future.get(PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Exception thrown) {
                throw thrown;
            }
            throw e;
        }
    }

    /**
     * Gives the work time to begin its wait, and asserts that it has not ended. A thread in a system call looks as if
     * it were running, so this cannot be sure that the wait has begun: a test must hold either way.
     */
    public Task<T> blocked() throws Exception {
        if (endsWithin(MOMENT)) {
            throw new AssertionError("The call did not wait, but returned " + result());
        }
        return this;
    }

    public boolean endsWithin(Duration timeout) throws InterruptedException {
        return thread.join(timeout);
    }

    boolean isDone() {
        return future.isDone();
    }

    void interrupt() {
        thread.interrupt();
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
