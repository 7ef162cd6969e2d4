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
 * always exists. Another starts whenever all are busy, since a call for a dead peer can take a minute.
 *
 * <p>Tasks are added under a group's lock, which rules out the JDK's executors and their locks.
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
        }
    }

    private void startThread() throws RdmaException {
        CarrierPinning.call(() -> {
            Threads.start(Threads.daemon(name, this::work));
            return true;
        });
        threads++;
    }

    /** Never blocks, and may be called under any lock. */
    public void execute(Runnable task) {
        try (var _ = lock.hold()) {
            tasks.addLast(task);
            changed.signalAll();
            if (busy + tasks.size() > threads && threads < MAX_THREADS) {
                startThread();
            }
        } catch (RdmaException e) {
            // The system allows no more threads, so the task waits for one of those that exist.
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
        try (var _ = lock.hold()) {
            busy -= wasBusy ? 1 : 0;
            long deadline = System.nanoTime() + IDLE_NANOS;
            Uninterruptibly.await(
                    () -> tasks.isEmpty() && !stopped && (threads == 1 || deadline - System.nanoTime() > 0),
                    () -> changed.await(threads == 1 ? Timeouts.FOREVER : deadline - System.nanoTime()));
            Runnable task = tasks.pollFirst();
            if (task == null) {
                threads--;
            } else {
                busy++;
            }
            return task;
        }
    }
}
