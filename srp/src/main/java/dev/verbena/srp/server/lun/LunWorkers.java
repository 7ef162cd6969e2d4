package dev.verbena.srp.server.lun;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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

    /** A disk has stalled when it has had calls for this long, and none has returned. */
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final int lun;
    private final boolean diskMayBlock;
    private final ArrayDeque<LunJob> waiting = new ArrayDeque<>();
    private final List<LunJob> running = new ArrayList<>(THREADS);
    private final List<LunJob> abortedWrites = new ArrayList<>(THREADS);
    private final WriteLatency writeLatency = new WriteLatency();
    private final Map<LunJob, CompletableFuture<Void>> awaitedWrites = new HashMap<>();
    private volatile boolean fenced;
    private volatile boolean stalled;

    /** Whether a call has returned since the last {@link #checkForStall}. So no command needs to read a clock. */
    private boolean progressed = true;

    private long progressSeenAt;
    private int outsideCalls;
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

    /** What the last {@link #checkForStall} found, unless a call has returned since. */
    public boolean isStalled() {
        return stalled;
    }

    /** Returns whether the disk has stalled. The time counts from the first check that finds it in a call. */
    public synchronized boolean checkForStall(long now) {
        if (running.isEmpty()) {
            return false;
        }
        if (progressed) {
            progressed = false;
            progressSeenAt = now;
        }
        stalled = now - progressSeenAt >= STALL_NANOS;
        return stalled;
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
            CompletableFuture<Void> awaited = finishJob(command, System.nanoTime() - start);
            if (awaited != null) {
                awaited.complete(null);
            }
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

    /** Takes a job back only if it has not started, and returns whether it did. */
    public synchronized boolean withdrawIfWaiting(LunJob command) {
        return waiting.remove(command);
    }

    /** Completes when the jobs that fence the LUN now have returned, but for those that may wait for this too. */
    synchronized CompletableFuture<Void> whenAbortedWritesReturn() {
        return CompletableFuture.allOf(abortedWrites.stream()
                .filter(command -> !command.mayAwaitAborts())
                .map(command -> awaitedWrites.computeIfAbsent(command, _ -> new CompletableFuture<>()))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Counts a call to the disk that is no command's, so that the LUN is not idle until {@link #leaveOutsideCall}. */
    synchronized void enterOutsideCall() {
        outsideCalls++;
    }

    synchronized void leaveOutsideCall() {
        outsideCalls--;
        notifyAll();
    }

    synchronized boolean isIdle() {
        return running.isEmpty() && outsideCalls == 0;
    }

    /** After {@link #close}, waits until no call to the disk is under way. Returns false if the time ran out. */
    synchronized boolean awaitIdle(Duration timeout) throws InterruptedException {
        long start = System.nanoTime();
        while (!isIdle()) {
            long left = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - start);
            if (left <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return true;
    }

    private void work() {
        while (runNext()) {}
    }

    /** It has a frame of its own, or an idle worker's last command would keep a closed channel reachable. */
    private boolean runNext() {
        LunJob command = take();
        if (command == null) {
            return false;
        }
        try {
            runStarted(command);
        } finally {
            command.onRunFinished();
        }
        return true;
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

    /** Returns the future of whoever waits for the job, to be completed outside the monitor. */
    private synchronized @Nullable CompletableFuture<Void> finishJob(LunJob command, long nanos) {
        if (command.isShortWrite()) {
            writeLatency.record(nanos);
        }
        running.remove(command);
        if (abortedWrites.remove(command) && abortedWrites.isEmpty()) {
            fenced = false;
            notifyAll();
        } else if (closed) {
            notifyAll();
        }
        progressed = true;
        if (stalled) {
            stalled = false;
        }
        return awaitedWrites.isEmpty() ? null : awaitedWrites.remove(command);
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }
}
