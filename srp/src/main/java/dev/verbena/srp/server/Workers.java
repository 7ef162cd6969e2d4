package dev.verbena.srp.server;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run one unit's commands where they may block. Its lock is taken after a channel's.
 *
 * <p>A call into a disk cannot be called back. So when a command that may change the disk is given up while it runs, no
 * other starts until it has returned: an aborted write never lands on top of a later one.
 */
final class Workers {
    static final int THREADS = 8;
    private static final long IDLE_MILLIS = 30_000;
    private static final long START_RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final int unit;
    private final boolean diskMayBlock;
    private final ArrayDeque<Command> waiting = new ArrayDeque<>();
    private final List<Command> running = new ArrayList<>(THREADS);
    private final List<Command> orphans = new ArrayList<>(THREADS);
    private volatile boolean fenced;
    private int threads;
    private long nextStartAt = System.nanoTime();
    private boolean closed;

    Workers(int unit, boolean diskMayBlock) {
        this.unit = unit;
        this.diskMayBlock = diskMayBlock;
    }

    /** Whether a command that was given up may still change the blocks. */
    boolean isFenced() {
        return fenced;
    }

    /** Whether even a quick command must queue. On a disk that may block, no quick command touches the blocks. */
    boolean holdsQuickCommands() {
        return !diskMayBlock && fenced;
    }

    /** Throws, without taking the command, only if the unit has no thread and none can be started. */
    synchronized void submit(Command command) throws RdmaException {
        if (threads < THREADS && threads <= running.size() + waiting.size()) {
            addThread();
        }
        waiting.add(command);
        notify();
    }

    private void addThread() throws RdmaException {
        long now = System.nanoTime();
        if (threads > 0 && now - nextStartAt < 0) {
            return;
        }
        try {
            Threads.start(Threads.daemon("verbena-srp-lun-" + unit, this::work));
            threads++;
        } catch (RdmaException e) {
            // The JVM prints a warning for each thread that fails to start, so do not try for every command.
            nextStartAt = now + START_RETRY_NANOS;
            if (threads == 0) {
                throw e;
            }
        }
    }

    /** Returns true if the command never started, and so will not report back. */
    synchronized boolean withdraw(Command command) {
        if (waiting.remove(command)) {
            return true;
        }
        command.task.abort();
        if (running.contains(command) && command.mayChangeDisk() && !orphans.contains(command)) {
            orphans.add(command);
            fenced = true;
        }
        return false;
    }

    private void work() {
        for (Command command = take(); command != null; command = take()) {
            try {
                command.run();
            } catch (RuntimeException | Error e) {
                command.channel.fail(e);
            } finally {
                returned(command);
                command.channel.ran(command);
            }
        }
    }

    private synchronized @Nullable Command take() {
        while (waiting.isEmpty() || fenced) {
            if (closed || (!pause() && waiting.isEmpty())) {
                threads--;
                return null;
            }
        }
        Command command = waiting.remove();
        running.add(command);
        return command;
    }

    /** Returns false if nothing happened for a long time. */
    @SuppressWarnings("WaitNotInLoop")
    private boolean pause() {
        long start = System.nanoTime();
        try {
            wait(IDLE_MILLIS);
        } catch (InterruptedException e) {
            // Only a block device can have done this, and it means nothing to the next command.
        }
        return System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(IDLE_MILLIS);
    }

    private synchronized void returned(Command command) {
        running.remove(command);
        if (orphans.remove(command) && orphans.isEmpty()) {
            fenced = false;
            notifyAll();
        }
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }
}
