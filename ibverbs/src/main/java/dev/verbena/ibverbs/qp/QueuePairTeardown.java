package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cm.RdmaCmConnection;
import dev.verbena.ibverbs.control.SerialTasks;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.LockCondition;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Stops and destroys a native queue pair and its connection, on the control threads.
 *
 * <p>Drivers differ in what they flush and when. Destroying the queue pair is the one sure way to make the device release
 * every buffer, so its requests are normally flushed after that. But on iWARP, destroying waits for TCP: for a dead peer
 * ({@code c4iw_destroy_qp} in Linux), or for a connect that got no answer ({@code destroy_cm_id}). The requests are then
 * flushed once the queue pair has been stopped for a while.
 */
final class QueuePairTeardown implements EventHandler {
    private static final long DESTROY_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** How long the device may take to flush. It takes microseconds, unless it has failed. */
    private static final long FLUSH_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long FLUSH_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final DeviceServices device;
    private final QueuePairGroup group;
    private final WorkQueues queues;
    private final NativeQueuePair qp;
    private final RdmaCmConnection connection;
    private final SerialTasks tasks;
    private final DriverQuirks quirks;
    private final LockCondition changed;
    private final Runnable flush;
    private boolean lastWqeReached;
    private boolean destroyed;

    /**
     * Does nothing until {@link #begin}.
     *
     * @param tasks the connection's calls, which must have returned before anything is destroyed
     * @param flush completes what is outstanding and enters the error state. It may be called again.
     */
    QueuePairTeardown(
            DeviceServices device,
            QueuePairGroup group,
            WorkQueues queues,
            NativeQueuePair qp,
            RdmaCmConnection connection,
            SerialTasks tasks,
            Runnable flush) {
        this.device = device;
        this.group = group;
        this.queues = queues;
        this.qp = qp;
        this.connection = connection;
        this.tasks = tasks;
        this.flush = flush;
        quirks = device.port().quirks();
        changed = new LockCondition(group.lock());
    }

    /** The caller has made sure that nothing more is posted. */
    void begin() {
        // This does not wait behind the connection's calls, one of which may be the reason.
        device.controlThreads().execute(() -> {
            try {
                stop();
            } finally {
                tasks.execute(this::destroy);
            }
        });
    }

    private void stop() {
        connection.disconnect();
        boolean inError = qp.modifyToError();
        queues.grants().releaseAll();
        try (var _ = group.hold()) {
            if (queues.receiveQueue().isShared()) {
                // Only the device knows which shared receives the queue pair has consumed.
                await(
                        inError && quirks.raisesLastWqeReached() ? FLUSH_WAIT_NANOS : FLUSH_POLL_NANOS,
                        () -> lastWqeReached);
            }
            // Some devices drop a queue pair's completions when it is destroyed.
            queues.drainCompletionQueues();
            // A completion that was left behind could otherwise be copied into a buffer that is no longer the queue's.
            if (!quirks.copiesReceivesInPoll() || !qp.hasBeenReadyToReceive()) {
                device.eventThread().setDeadline(this, DESTROY_WAIT_NANOS);
            }
            if (quirks.leavesDanglingCompletions()) {
                awaitEveryCompletion();
            }
        }
    }

    /** An unsignalled request that had succeeded gets no completion, so the wait for those is limited. */
    private void awaitEveryCompletion() {
        long start = System.nanoTime();
        while (queues.isOwedCompletion()
                || (queues.mayGetCompletion() && System.nanoTime() - start < FLUSH_WAIT_NANOS)) {
            await(FLUSH_POLL_NANOS, () -> false);
            queues.drainCompletionQueues();
        }
    }

    /** Gives up the group's lock meanwhile. */
    private void await(long nanos, BooleanSupplier done) {
        long deadline = System.nanoTime() + nanos;
        Uninterruptibly.await(
                () -> !done.getAsBoolean() && deadline - System.nanoTime() > 0,
                () -> changed.await(deadline - System.nanoTime()));
    }

    /** Under the group's lock. The event also comes before {@link #begin}, if the device stopped by itself. */
    void onLastWqeReached() {
        lastWqeReached = true;
        changed.signalAll();
    }

    private void destroy() {
        try {
            qp.destroy();
            connection.destroy();
        } finally {
            try (var _ = group.hold()) {
                onDestroyed();
            } finally {
                qp.releaseParents();
            }
        }
    }

    /** Under the group's lock. */
    void onDestroyed() {
        if (destroyed) {
            return;
        }
        destroyed = true;
        device.eventThread().cancelDeadline(this);
        try {
            // More may have arrived until the moment that it was destroyed.
            queues.drainCompletionQueues();
        } finally {
            group.remove(qp.number());
            flush.run();
            queues.receiveQueue().close();
        }
    }

    @Override
    public void onDeadline() {
        try (var _ = group.hold()) {
            queues.drainCompletionQueues();
            flush.run();
        }
    }

    /** The queue pair is failing already. */
    @Override
    public void onFailure(Failure failure) {}
}
