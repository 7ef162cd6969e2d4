package dev.verbena.ibverbs.control;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.CarrierPinning;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The threads that make a device's calls which can block, such as {@code rdma_connect} and {@code ibv_destroy_qp}. One
 * is always kept idle, since a call for a dead peer can take a minute.
 *
 * <p>Tasks are added under a group's lock, which rules out the JDK's executors and their locks. Starting a thread is
 * also too slow for that lock, so the last idle thread starts the next one when it takes a task.
 */
public final class ControlThreads {
    private static final int MAX_THREADS = 256;
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final ProgressLock lock = new ProgressLock();
    private final LockCondition changed = new LockCondition(lock);
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private final String name;
    private int threads;
    private int busy;
    private boolean stopped;

    public ControlThreads(String deviceName) {
        name = "verbena-control-" + deviceName;
    }

    public void start() throws RdmaException {
        try (var _ = lock.hold()) {
            startThread();
            threads++;
        }
    }

    private void startThread() throws RdmaException {
        CarrierPinning.call(() -> {
            Threads.start(Threads.daemon(name, this::work));
            return true;
        });
    }

    /** Never waits for a task, and may be called under any lock. */
    public void execute(Runnable task) {
        boolean needsSpare;
        try (var _ = lock.hold()) {
            tasks.addLast(task);
            changed.signalAll();
            // There is a spare thread already, unless it could not start or the threads have been stopped.
            needsSpare = reserveSpare();
        }
        if (needsSpare) {
            startSpare();
        }
    }

    /** Under the lock, counts one more thread if all are busy. The caller must then start it. */
    private boolean reserveSpare() {
        boolean needed = busy == threads && threads < MAX_THREADS;
        threads += needed ? 1 : 0;
        return needed;
    }

    private void startSpare() {
        try {
            startThread();
        } catch (RdmaException | OutOfMemoryError e) {
            // The system allows no more threads, so tasks wait for one of those that exist.
            try (var _ = lock.hold()) {
                threads--;
            }
        }
    }

    /** Lets the threads end once the tasks are done. */
    public void stop() {
        try (var _ = lock.hold()) {
            stopped = true;
            changed.signalAll();
        }
    }

    private void work() {
        for (Runnable task = take(false); task != null; task = take(true)) {
            runLogged(task);
        }
    }

    static void runLogged(Runnable task) {
        try {
            task.run();
        } catch (Throwable e) {
            UnexpectedErrors.log("A control thread could not finish a call to the driver", e);
        }
    }

    /** Returns null when this thread is to end. */
    private @Nullable Runnable take(boolean wasBusy) {
        Runnable task;
        boolean needsSpare;
        try (var _ = lock.hold()) {
            busy -= wasBusy ? 1 : 0;
            long deadline = System.nanoTime() + IDLE_NANOS;
            Uninterruptibly.await(
                    () -> tasks.isEmpty() && !stopped && (isOnlySpare() || deadline - System.nanoTime() > 0),
                    () -> changed.await(isOnlySpare() ? Timeouts.FOREVER : deadline - System.nanoTime()));
            task = tasks.pollFirst();
            if (task == null) {
                threads--;
                return null;
            }
            busy++;
            needsSpare = reserveSpare();
        }
        if (needsSpare) {
            startSpare();
        }
        return task;
    }

    private boolean isOnlySpare() {
        return threads - busy == 1;
    }
}
