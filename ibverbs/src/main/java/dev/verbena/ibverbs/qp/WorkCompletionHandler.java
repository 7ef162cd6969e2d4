package dev.verbena.ibverbs.qp;

import static java.util.Objects.requireNonNull;

import dev.verbena.ibverbs.cq.AttachedQueuePair;
import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.ffi.Verbs.Wc;
import dev.verbena.ibverbs.memory.IbvMemoryRegion;
import dev.verbena.ibverbs.wq.IbvReceiveQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.QueuePairStateMachine;
import dev.verbena.verbs.spi.RegionHandle;

/** Passes each of a queue pair's work completions to its send queue, its receive queue or its error handler. */
final class WorkCompletionHandler implements AttachedQueuePair {
    private final int number;
    private final QueuePairStateMachine state;
    private final WorkQueues queues;
    private final QueuePairErrorHandler errors;
    private final boolean flushesSendsAsOperationError;

    /** Requests from this {@code wr_id} on are reported as failed or flushed, even if the device says they succeeded. */
    private long firstFailedSend = Long.MAX_VALUE;

    WorkCompletionHandler(
            int number,
            DriverQuirks quirks,
            QueuePairStateMachine state,
            WorkQueues queues,
            QueuePairErrorHandler errors) {
        this.number = number;
        this.state = state;
        this.queues = queues;
        this.errors = errors;
        flushesSendsAsOperationError = quirks.flushesSendsAsOperationError();
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public boolean uses(IbvCompletionQueue queue) {
        return queue.equals(queues.sendCq()) || queue.equals(queues.receiveCq());
    }

    @Override
    public boolean onWorkCompletion(long wc) {
        long wrId = Wc.WR_ID.get(wc);
        boolean isReceive = IbvReceiveQueue.isReceive(wrId);
        int code = Wc.STATUS.getInt(wc);
        if (code == Status.SUCCESS.code()) {
            if (isReceive) {
                queues.receiveQueue().onSuccess((int) wrId, wc);
            } else if (wrId < firstFailedSend) {
                queues.postedSends().onSuccess(wrId);
            }
            return true;
        }
        if (code == Status.WR_FLUSH_ERR.code()
                || (flushesSendsAsOperationError && !isReceive && code == Status.LOC_QP_OP_ERR.code())) {
            if (isReceive) {
                queues.receiveQueue().onFlushed((int) wrId);
            }
            errors.onFlushedCompletion();
            return true;
        }
        Status status = Status.of(code).orElse(Status.GENERAL_ERR);
        int vendorError = Wc.VENDOR_ERR.getInt(wc);
        Fault fault = isReceive
                ? queues.receiveQueue().onError((int) wrId, status, vendorError)
                : queues.postedSends().onError(wrId, status, vendorError);
        if (fault != null) {
            state.recordFault(fault);
        }
        if (!isReceive) {
            firstFailedSend = Math.min(firstFailedSend, wrId);
        }
        return fault == null;
    }

    @Override
    public void failAfterErrorCompletion() {
        errors.fail(requireNonNull(state.failure()));
    }

    @Override
    public void fail(Failure reason) {
        errors.fail(reason);
    }

    @Override
    public void revokeGrantsOn(RegionHandle region) {
        queues.grants().revokeOn((IbvMemoryRegion) region);
    }
}
