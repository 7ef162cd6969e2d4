package dev.verbena.ibverbs.qp;

import static java.util.Objects.requireNonNull;

import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.wq.IbvFaults;
import dev.verbena.ibverbs.wq.ReceiveConsumer;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.QueuePairStateMachine;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first fault of a queue pair, in an error completion, an asynchronous error or a disconnect, and starts its
 * {@link QueuePairTeardown}. Until that has flushed the requests, the application sees neither the fault nor a new state.
 */
final class QueuePairErrorHandler implements EventHandler, ReceiveConsumer {
    /** How long to wait for the event that says why the device is flushing or refusing requests. */
    private static final long ERROR_EVENT_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final QueuePairGroup group;
    private final QueuePairStateMachine state;
    private final WorkQueues queues;
    private final Supplier<String> peerName;
    private final EventThread eventThread;
    private final DriverQuirks quirks;
    private final QueuePairTeardown teardown;
    private final LockCondition flushed;

    /** While the device has stopped and not yet said why, the fault to report if it never does. */
    private @Nullable Fault fallbackFault;

    private @Nullable Fault firstFault;
    private boolean hasFlushed;

    QueuePairErrorHandler(
            DeviceServices device,
            QueuePairGroup group,
            QueuePairStateMachine state,
            WorkQueues queues,
            Supplier<String> peerName,
            Function<Runnable, QueuePairTeardown> teardownThatFlushesBy) {
        this.peerName = peerName;
        this.group = group;
        this.state = state;
        this.queues = queues;
        eventThread = device.eventThread();
        quirks = device.port().quirks();
        flushed = new LockCondition(group.lock());
        teardown = teardownThatFlushesBy.apply(this::flush);
    }

    // The methods down to the events need the group's lock.

    /** Whether requests may still be given to the device. */
    boolean isWorking() {
        return fallbackFault == null && firstFault == null;
    }

    boolean hasFlushed() {
        return hasFlushed;
    }

    /** A flushed completion gives no reason, but an event that does is usually on its way. */
    void onFlushedCompletion() {
        if (isWorking()) {
            awaitErrorEvent(IbvFaults.ofUnexplainedFlush(peerName.get()));
        }
    }

    /** A driver also refuses a post once the connection has ended, and then the event that says so is on its way. */
    void onPostFailed(Fault fault) {
        if (fault.request() == Fault.NO_REQUEST) {
            awaitErrorEvent(fault);
        } else {
            fail(fault);
        }
    }

    private void awaitErrorEvent(Fault fallback) {
        fallbackFault = fallback;
        eventThread.setDeadline(this, ERROR_EVENT_WAIT_NANOS);
    }

    void fail(Fault fault) {
        if (firstFault == null) {
            // An error completion that is already in the queue came first, and says more than any event.
            queues.drainCompletionQueues();
            onErrorCompletion(fault);
        }
    }

    /** As {@link #fail}, but it does not poll. */
    void onErrorCompletion(Fault fault) {
        if (firstFault == null) {
            firstFault = fault;
            state.recordFault(fault);
            eventThread.cancelDeadline(this);
            teardown.begin();
        }
    }

    void onDestroyed() {
        teardown.onDestroyed();
    }

    private void flush() {
        try {
            state.fail(requireNonNull(firstFault));
        } finally {
            hasFlushed = true;
            flushed.signalAll();
        }
    }

    /**
     * Gives up the group's lock meanwhile. A virtual thread keeps its carrier at first, since it may hold outer locks.
     * It must not keep it for long, because the teardown may need a lock whose holder is waiting for a carrier.
     */
    void awaitFlush() {
        long start = System.nanoTime();
        Uninterruptibly.await(
                () -> isFlushPending() && System.nanoTime() - start < ProgressLock.MAX_PINNED_NANOS,
                flushed::awaitBriefly);
        Uninterruptibly.await(this::isFlushPending, () -> flushed.await(Timeouts.FOREVER));
    }

    private boolean isFlushPending() {
        return firstFault != null && !hasFlushed;
    }

    @Override
    public void onAsyncEvent(int type) {
        try (var _ = group.hold()) {
            if (type == Verbs.IBV_EVENT_QP_LAST_WQE_REACHED) {
                teardown.onLastWqeReached();
                return;
            }
            boolean accessError = quirks.reportsAccessErrorAsRequestError() && type == Verbs.IBV_EVENT_QP_REQ_ERR;
            fail(IbvFaults.ofAsyncEvent(accessError ? Verbs.IBV_EVENT_QP_ACCESS_ERR : type, peerName.get()));
        }
    }

    @Override
    public void onDeadline() {
        try (var _ = group.hold()) {
            fail(requireNonNull(fallbackFault));
        }
    }

    @Override
    public void onFailure(Failure reason) {
        try (var _ = group.hold()) {
            fail(Fault.of(reason));
        }
    }

    @Override
    public void settle() {
        try (var _ = group.hold()) {
            queues.drainCompletionQueues();
            awaitFlush();
        }
    }

    @Override
    public void failAndWait(Fault fault) {
        try (var _ = group.hold()) {
            fail(fault);
            awaitFlush();
        }
    }
}
