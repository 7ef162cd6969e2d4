package dev.verbena.sdp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Work on another thread. */
final class BackgroundTask<T> {
    /** Work that has no result. */
    interface Action {
        void run() throws Exception;
    }

    final Thread thread;
    private final FutureTask<T> result;

    BackgroundTask(Thread.Builder builder, Callable<T> work) {
        result = new FutureTask<>(work);
        thread = builder.start(result);
    }

    static <T> BackgroundTask<T> call(Callable<T> work) {
        return new BackgroundTask<>(Thread.ofPlatform().daemon(), work);
    }

    static BackgroundTask<Boolean> run(Action action) {
        return call(() -> {
            action.run();
            return true;
        });
    }

    /** Waits for a condition that gives no signal of its own. */
    static void await(Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + SocketHosts.DEADLINE.toNanos();
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime())
                    .as("the time left for a condition")
                    .isPositive();
            Thread.sleep(1);
        }
    }

    T get() throws Exception {
        return result.get(SocketHosts.DEADLINE.toSeconds(), TimeUnit.SECONDS);
    }

    Throwable thrown() {
        return catchThrowableOfType(ExecutionException.class, this::get).getCause();
    }

    /** Checks that the work does not finish for a moment, which is also long enough for it to block. */
    BackgroundTask<T> staysBlocked() {
        assertThatThrownBy(() -> result.get(100, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        return this;
    }
}
