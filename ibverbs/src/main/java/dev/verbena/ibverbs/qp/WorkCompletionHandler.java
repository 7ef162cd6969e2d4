package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cq.AttachedQueuePair;
import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.Verbs.Wc;
import dev.verbena.ibverbs.wq.IbvReceiveQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.QueuePairStateMachine;
import dev.verbena.verbs.sync.CarrierPinning;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Passes each of a queue pair's work completions to its send queue, its receive queue or its error handler. */
final class WorkCompletionHandler implements AttachedQueuePair {
    private final int number;
    private final QueuePairStateMachine state;
    private final WorkQueues queues;
    private final QueuePairErrorHandler errors;
    private final boolean flushesSendsAsOperationError;

    /** A message can overtake the event that ends the set-up. It is held back, or the program could not answer it. */
    private final List<MemorySegment> earlyReceives = new ArrayList<>(0);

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
    public void onWorkCompletion(long wc) {
        long wrId = Wc.WR_ID.get(wc);
        int code = Wc.STATUS.getInt(wc);
        if (IbvReceiveQueue.isReceive(wrId)) {
            queues.receiveQueue().onDeviceCompletion();
            onReceive((int) wrId, code, wc);
        } else {
            queues.sendQueue().onDeviceCompletion(wrId);
            if (!errors.hasFlushed()) {
                onSend(wrId, code, wc);
            }
        }
    }

    private void onSend(long wrId, int code, long wc) {
        if (code == Status.SUCCESS.code()) {
            if (wrId < firstFailedSend) {
                queues.postedSends().onSuccess(wrId);
            }
        } else if (code == Status.WR_FLUSH_ERR.code()
                || (flushesSendsAsOperationError && code == Status.LOC_QP_OP_ERR.code())) {
            errors.onFlushedCompletion();
        } else {
            firstFailedSend = Math.min(firstFailedSend, wrId);
            errors.onErrorCompletion(queues.postedSends().onError(wrId, statusOf(code), Wc.VENDOR_ERR.getInt(wc)));
        }
    }

    private void onReceive(int slot, int code, long wc) {
        IbvReceiveQueue receives = queues.receiveQueue();
        if (errors.hasFlushed()) {
            // A receive of its own has been reported already. A shared one was not known to be this queue pair's.
            receives.onFlushed(slot);
            state.flushLatePosts();
        } else if (code == Status.SUCCESS.code()) {
            if (state.state() == QueuePair.State.CONNECTING) {
                earlyReceives.add(CarrierPinning.call(() -> copyOf(wc)));
            } else {
                receives.onSuccess(slot, wc);
            }
        } else if (code == Status.WR_FLUSH_ERR.code()) {
            receives.onFlushed(slot);
            errors.onFlushedCompletion();
        } else {
            Fault fault = receives.onError(slot, statusOf(code), Wc.VENDOR_ERR.getInt(wc));
            if (fault != null) {
                errors.onErrorCompletion(fault);
            }
        }
    }

    private static MemorySegment copyOf(long wc) {
        long size = Wc.STRUCT.size();
        return Arena.ofAuto().allocate(size, Long.BYTES).copyFrom(NativeMemory.ALL.asSlice(wc, size));
    }

    /** Reports the messages that came while the queue pair was connecting. */
    void reportEarlyReceives() {
        if (!earlyReceives.isEmpty()) {
            for (MemorySegment wc : earlyReceives) {
                queues.receiveQueue().onSuccess((int) Wc.WR_ID.get(wc.address()), wc.address());
            }
            earlyReceives.clear();
            queues.receiveCq().wakeWaiters();
        }
    }

    private static Status statusOf(int code) {
        return Status.of(code).orElse(Status.GENERAL_ERR);
    }

    @Override
    public void fail(Failure reason) {
        errors.fail(Fault.of(reason));
    }

    @Override
    public void onDestroyed() {
        errors.onDestroyed();
    }
}
