package dev.verbena.ibverbs.qp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.verbena.ibverbs.cm.RdmaCmConnection;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.wq.QueuePairFault;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Takes a queue pair to the error state, after an error completion, an asynchronous error or a disconnect.
 *
 * <p>Drivers differ in what they flush and when. So the first fault destroys the native queue pair, which is the one
 * sure way to make the device release every buffer. The requests that are left are then flushed from their slots.
 */
final class QueuePairErrorHandler implements EventHandler {
    /** How long to wait for the event that says why the device is flushing or refusing requests. */
    private static final long ERROR_EVENT_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long SRQ_FLUSH_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final QueuePairGroup group;
    private final QueuePairStateMachine state;
    private final WorkQueues queues;
    private final NativeQueuePair qp;
    private final RdmaCmConnection connection;
    private final EventThread eventThread;
    private final DriverQuirks quirks;

    /** While the device has stopped and not yet said why, the fault to report if it never does. */
    private @Nullable QueuePairFault fallbackFault;

    QueuePairErrorHandler(
            DeviceServices device,
            QueuePairGroup group,
            QueuePairStateMachine state,
            WorkQueues queues,
            NativeQueuePair qp,
            RdmaCmConnection connection) {
        this.group = group;
        this.state = state;
        this.queues = queues;
        this.qp = qp;
        this.connection = connection;
        eventThread = device.eventThread();
        quirks = device.port().quirks();
    }

    boolean isAwaitingErrorEvent() {
        return fallbackFault != null;
    }

    /** A flushed completion gives no reason, but an event that does is usually on its way. */
    void onFlushedCompletion() {
        if (fallbackFault == null && !state.isFailing()) {
            awaitErrorEvent(QueuePairFault.ofUnexplainedFlush(state.peerName()));
        }
    }

    /** A driver also refuses a post once the connection has ended, and then the event that says so is on its way. */
    void onPostFailed(QueuePairFault fault) {
        if (fault.sendWrId() == QueuePairFault.NONE) {
            awaitErrorEvent(fault);
        } else {
            fail(fault);
        }
    }

    private void awaitErrorEvent(QueuePairFault fallback) {
        fallbackFault = fallback;
        eventThread.setDeadline(this, ERROR_EVENT_WAIT_NANOS);
    }

    @Override
    public void onAsyncEvent(int type) {
        synchronized (group) {
            boolean accessError = quirks.reportsAccessErrorAsRequestError() && type == Verbs.IBV_EVENT_QP_REQ_ERR;
            fail(QueuePairFault.ofAsyncEvent(accessError ? Verbs.IBV_EVENT_QP_ACCESS_ERR : type, state.peerName()));
        }
    }

    @Override
    public void onDeadline() {
        synchronized (group) {
            fail(requireNonNull(fallbackFault));
        }
    }

    @Override
    public void onFailure(Failure reason) {
        synchronized (group) {
            fail(reason);
        }
    }

    void fail(Failure reason) {
        fail(QueuePairFault.of(reason, AsyncEvent.Kind.QP_FATAL));
    }

    void fail(QueuePairFault reason) {
        if (state.isFailing()) {
            return;
        }
        state.beginFailing();
        try {
            // An error completion that is already in the queue came first, and says more than any event.
            queues.drainCompletionQueues();
            QueuePairFault fault = requireNonNullElse(state.firstErrorCompletion(), reason);
            if (!qp.isDestroyed()) {
                destroyNativeQueuePair();
            }
            connection.close();
            state.countFlushed(queues.flush(fault.sendWrId(), fault.receiveSlot(), fault.status()));
            state.enterError(fault);
        } finally {
            state.endFailing();
        }
    }

    private void destroyNativeQueuePair() {
        eventThread.cancelDeadline(this);
        connection.disconnect();
        qp.modifyToError();
        queues.grants().releaseAll();
        if (queues.receiveQueue().isShared()) {
            // Only the device knows which shared receives were consumed, and it flushes them in microseconds.
            LockSupport.parkNanos(SRQ_FLUSH_WAIT_NANOS);
        }
        // Some devices drop a queue pair's completions when it is destroyed.
        queues.drainCompletionQueues();
        qp.destroy();
        try {
            // More may have arrived until the moment that it was destroyed.
            queues.drainCompletionQueues();
        } finally {
            // The device may give the number to the next queue pair.
            group.remove(qp.number());
        }
    }

    /** Flushes requests that were posted in the error state. */
    void flushLatePosts() {
        state.countFlushed(queues.flush(QueuePairFault.NONE, QueuePairFault.NONE, Status.WR_FLUSH_ERR));
    }
}
