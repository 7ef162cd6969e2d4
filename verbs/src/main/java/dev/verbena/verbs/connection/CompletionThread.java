package dev.verbena.verbs.connection;

import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.progress.ExternalEventSource;
import dev.verbena.verbs.progress.ParkingSource;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.sync.ProgressLock;
import java.time.Duration;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The thread that polls for the futures of one progress group's connections, and completes them. It starts with the first
 * future, and ends when the last connection that had one has been closed.
 */
public final class CompletionThread {
    private static final Duration FOREVER = Duration.ofNanos(Timeouts.FOREVER);
    private static final ScopedValue<CompletionThread> CURRENT = ScopedValue.newInstance();

    private final String name;
    private final ParkingSource source = new ParkingSource();
    private final CompletionChannel channel = ExternalEventSource.openChannel(source);

    /** Taken under any other lock, and nothing is taken under it. */
    private final ProgressLock lock = new ProgressLock();

    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private volatile @Nullable Thread thread;
    private int connections;

    public CompletionThread(int group) {
        name = "verbena-completions-" + group;
    }

    /** Whether this is the completion thread of any device. */
    public static boolean isAnyCurrent() {
        return CURRENT.isBound();
    }

    /** From a callback, runs a task on the same thread once the present batch of callbacks has run. */
    public static void afterCallbacks(Runnable task) {
        CURRENT.get().execute(task);
    }

    boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    /** Keeps the thread running until {@link #detach}. */
    void attach() throws RdmaException {
        try (var _ = lock.hold()) {
            if (thread == null) {
                Thread started = Threads.daemon(
                        name, () -> ScopedValue.where(CURRENT, this).run(this::run));
                Threads.start(started);
                thread = started;
            }
            connections++;
        }
    }

    /** Only a task calls this. */
    void detach() {
        try (var _ = lock.hold()) {
            connections--;
        }
    }

    CompletionChannel.Registration register(CompletionQueue queue, Runnable action) {
        return channel.register(queue, action::run);
    }

    /** Only a task calls this. While large Reads come in, the thread spins for longer, and so reads the socket itself. */
    void setInBulkTransfer(boolean bulk) {
        source.setInBulkTransfer(bulk);
    }

    void execute(Runnable task) {
        try (var _ = lock.hold()) {
            tasks.addLast(task);
        }
        if (!isCurrent()) {
            channel.wakeUp();
        }
    }

    private void run() {
        while (true) {
            int waiting;
            try (var _ = lock.hold()) {
                waiting = tasks.size();
                if (connections == 0 && waiting == 0) {
                    thread = null;
                    return;
                }
            }
            try {
                if (waiting == 0) {
                    channel.await(FOREVER);
                } else {
                    channel.poll();
                    runTasks(waiting);
                }
            } catch (InterruptedException stray) {
                // A program's callback may leave the interrupt status set.
            } catch (RdmaException | RuntimeException | Error e) {
                UnexpectedErrors.log("The completion thread met an error, and carries on", e);
            }
        }
    }

    private void runTasks(int count) {
        for (int left = count; left > 0; left--) {
            Runnable task;
            try (var _ = lock.hold()) {
                task = tasks.removeFirst();
            }
            task.run();
        }
    }
}
