package dev.verbena.srp.block;

import java.io.File;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An executor that runs each task on the calling thread, and so has nothing to shut down. */
final class CallerRunsExecutor extends AbstractExecutorService {
    private CallerRunsExecutor() {}

    /**
     * Returns null on Windows, which selects the JDK's own pool. There a file channel submits a task that never
     * returns.
     */
    static @Nullable ExecutorService whereSafe() {
        return File.separatorChar == '\\' ? null : new CallerRunsExecutor();
    }

    @Override
    public void execute(Runnable task) {
        task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
        return List.of();
    }

    @Override
    public boolean isShutdown() {
        return false;
    }

    @Override
    public boolean isTerminated() {
        return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        return false;
    }
}
