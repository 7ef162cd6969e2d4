package dev.verbena.ibverbs.control;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs one connection's tasks on the {@link ControlThreads}, one at a time and in order. */
public final class SerialTasks {
    private final ControlThreads threads;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();

    public SerialTasks(ControlThreads threads) {
        this.threads = threads;
    }

    /** Never blocks, and may be called under any lock. */
    public void execute(Runnable task) {
        tasks.add(task);
        if (unfinished.getAndIncrement() == 0) {
            threads.execute(this::runAll);
        }
    }

    private void runAll() {
        do {
            ControlThreads.runLogged(tasks.remove());
        } while (unfinished.decrementAndGet() > 0);
    }
}
