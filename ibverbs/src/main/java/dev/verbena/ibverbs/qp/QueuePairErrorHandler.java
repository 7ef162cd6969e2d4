package dev.verbena.ibverbs.qp;

import static java.util.Objects.requireNonNull;

import dev.verbena.ibverbs.cm.RdmaCmConnection;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.wq.IbvFaults;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.QueuePairStateMachine;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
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

    private static final long SRQ_FLUSH_WAIT_MICROS = 2000;

    private final QueuePairGroup group;
    private final QueuePairStateMachine state;
    private final WorkQueues queues;
    private final NativeQueuePair qp;
    private final RdmaCmConnection connection;
    private final Supplier<String> peerName;
    private final EventThread eventThread;
    private final DriverQuirks quirks;

    /** While the device has stopped and not yet said why, the fault to report if it never does. */
    private @Nullable Fault fallbackFault;

    QueuePairErrorHandler(
            DeviceServices device,
            QueuePairGroup group,
            QueuePairStateMachine state,
            WorkQueues queues,
            NativeQueuePair qp,
            RdmaCmConnection connection,
            Supplier<String> peerName) {
        this.peerName = peerName;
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
        if (fallbackFault == null && !state.hasFailed()) {
            awaitErrorEvent(IbvFaults.ofUnexplainedFlush(peerName.get()));
        }
    }

    /** A driver also refuses a post once the connection has ended, and then the event that says so is on its way. */
    void onPostFailed(Fault fault) {
        if (fault.request() == Fault.NO_REQUEST) {
            awaitErrorEvent(fault);
        } else {
            state.fail(fault);
        }
    }

    private void awaitErrorEvent(Fault fallback) {
        fallbackFault = fallback;
        eventThread.setDeadline(this, ERROR_EVENT_WAIT_NANOS);
    }

    @Override
    public void onAsyncEvent(int type) {
        try (var _ = group.hold()) {
            boolean accessError = quirks.reportsAccessErrorAsRequestError() && type == Verbs.IBV_EVENT_QP_REQ_ERR;
            state.fail(IbvFaults.ofAsyncEvent(accessError ? Verbs.IBV_EVENT_QP_ACCESS_ERR : type, peerName.get()));
        }
    }

    @Override
    public void onDeadline() {
        try (var _ = group.hold()) {
            state.fail(requireNonNull(fallbackFault));
        }
    }

    @Override
    public void onFailure(Failure reason) {
        try (var _ = group.hold()) {
            fail(reason);
        }
    }

    void fail(Failure reason) {
        state.fail(Fault.of(reason));
    }

    /** Makes the device release every buffer, and ends the connection. */
    void stop() {
        if (!qp.isDestroyed()) {
            destroyNativeQueuePair();
        }
        connection.close();
    }

    private void destroyNativeQueuePair() {
        eventThread.cancelDeadline(this);
        connection.disconnect();
        qp.modifyToError();
        queues.grants().releaseAll();
        if (queues.receiveQueue().isShared()) {
            // Only the device knows which shared receives were consumed, and it flushes them in microseconds.
            // Parking would unmount a virtual thread that holds the group's lock, and an interrupt would skip it.
            NativeLibrary.LIBC.call("usleep", SRQ_FLUSH_WAIT_MICROS);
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
}
