package dev.verbena.srp.server.lun;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The thread pool that runs one LUN's blocking commands. Its monitor is taken after a channel's lock.
 *
 * <p>A block device call cannot be cancelled. So when a running command that may change the disk is aborted, the LUN is
 * fenced: no other command starts until that call returns. An aborted write therefore never overwrites a later one.
 */
public final class LunWorkers {
    static final int THREADS = 8;
    private static final long IDLE_MILLIS = 30_000;
    private static final long START_RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final int lun;
    private final boolean diskMayBlock;
    private final ArrayDeque<LunJob> waiting = new ArrayDeque<>();
    private final List<LunJob> running = new ArrayList<>(THREADS);
    private final List<LunJob> abortedWrites = new ArrayList<>(THREADS);
    private final WriteLatency writeLatency = new WriteLatency();
    private volatile boolean fenced;
    private int threads;
    private long nextStartAt = System.nanoTime();
    private boolean closed;

    LunWorkers(int lun, boolean diskMayBlock) {
        this.lun = lun;
        this.diskMayBlock = diskMayBlock;
    }

    /** Whether an aborted command is still running, and may change the disk. */
    public boolean isFenced() {
        return fenced;
    }

    /**
     * Whether non-blocking commands must queue too. That is needed only on a device that never blocks, because on any
     * other they do not access the blocks.
     */
    public boolean holdsNonBlockingCommands() {
        return !diskMayBlock && fenced;
    }

    /** Whether the disk's recent short writes took less time than a hand-off to a worker. */
    public boolean writesQuickly() {
        return writeLatency.isQuick();
    }

    /** Starts a job that the caller will pass to {@link #runStarted}. Returns false if the LUN is fenced. */
    public synchronized boolean tryStart(LunJob command) {
        return !fenced && running.add(command);
    }

    /** Runs a job on the calling thread, which must hold no lock. */
    public void runStarted(LunJob command) {
        long start = System.nanoTime();
        try {
            command.run();
        } catch (RuntimeException | Error e) {
            command.onRunFailed(e);
        } finally {
            finishJob(command, System.nanoTime() - start);
        }
    }

    /** Throws, without taking the command, only if the unit has no thread and none can be started. */
    public synchronized void submit(LunJob command) throws RdmaException {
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
            Threads.start(Threads.daemon("verbena-srp-lun-" + lun, this::work));
            threads++;
        } catch (RdmaException e) {
            // The JVM prints a warning for each thread that fails to start, so do not try for every command.
            nextStartAt = now + START_RETRY_NANOS;
            if (threads == 0) {
                throw e;
            }
        }
    }

    /** Aborts a job. Returns true if it never started, in which case {@link LunJob#onRunFinished} is not called. */
    public synchronized boolean withdraw(LunJob command) {
        if (waiting.remove(command)) {
            return true;
        }
        command.abort();
        if (running.contains(command) && command.mayChangeDisk() && !abortedWrites.contains(command)) {
            abortedWrites.add(command);
            fenced = true;
        }
        return false;
    }

    private void work() {
        for (LunJob command = take(); command != null; command = take()) {
            try {
                runStarted(command);
            } finally {
                command.onRunFinished();
            }
        }
    }

    private synchronized @Nullable LunJob take() {
        while (waiting.isEmpty() || fenced) {
            if (closed || (!awaitWork() && waiting.isEmpty())) {
                threads--;
                return null;
            }
        }
        LunJob command = waiting.remove();
        running.add(command);
        return command;
    }

    /** Returns false if the idle timeout passed. */
    @SuppressWarnings("WaitNotInLoop")
    private boolean awaitWork() {
        long start = System.nanoTime();
        try {
            wait(IDLE_MILLIS);
        } catch (InterruptedException e) {
            // Only a block device can have interrupted this thread, and that must not affect the next command.
        }
        return System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(IDLE_MILLIS);
    }

    private synchronized void finishJob(LunJob command, long nanos) {
        if (command.isShortWrite()) {
            writeLatency.record(nanos);
        }
        running.remove(command);
        if (abortedWrites.remove(command) && abortedWrites.isEmpty()) {
            fenced = false;
            notifyAll();
        }
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }
}
