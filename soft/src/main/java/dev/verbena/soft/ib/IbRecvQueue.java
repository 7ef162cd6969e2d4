package dev.verbena.soft.ib;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.CompletionSink;
import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.ReceiveQueue;
import dev.verbena.soft.engine.ReceiveSource;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkRequest;

/** Takes a program's receives as messages need them, and turns their results into work completions. */
final class IbRecvQueue implements ReceiveSource, CompletionSink {
    private final IbQp qp;
    private final IbQpInitAttr init;
    private final IbPd pd;
    private final IbRecvWr current;
    private final ReceiveQueue queue;
    private final Completion result = new Completion();
    private final IbWc completion = new IbWc();

    /** How many more receives a flush may take. A program that keeps posting must not make one endless. */
    private int flushBudget = -1;

    IbRecvQueue(IbQp qp, QueuePairContext context) {
        this.qp = qp;
        init = qp.initAttr();
        IbSrq srq = init.srq();
        pd = srq == null ? qp.pd() : srq.pd();
        int maxSge = srq == null ? init.cap().maxRecvSge() : srq.maxSge();
        current = new IbRecvWr(maxSge);
        queue = new ReceiveQueue(context, this, this, _ -> {}, new WorkRequest(Math.max(1, maxSge), 0), srq != null);
    }

    ReceiveQueue queue() {
        return queue;
    }

    /** The receive that a message is being placed in. */
    IbRecvWr current() {
        return current;
    }

    /** As {@link ReceiveQueue#flush}. */
    int flush(long failedSlot, Status status) {
        flushBudget = waiting();
        int flushed = queue.flush(failedSlot, status);
        flushBudget = -1;
        return flushed;
    }

    /** Drops the receives of the queue pair's own ring. */
    void discard() {
        for (int left = waiting(); left > 0; left--) {
            takeFromRing();
        }
    }

    private int waiting() {
        return init.recvRing() == null ? 0 : Math.clamp(init.recvRing().size(), 0, 2 * IbDevice.MAX_QP_WR);
    }

    private boolean takeFromRing() {
        current.clear();
        return init.srq() != null
                ? init.srq().take(current)
                : requireNonNull(init.recvRing()).take(current);
    }

    @Override
    public boolean take(WorkRequest into) {
        if (flushBudget == 0 || !takeFromRing()) {
            return false;
        }
        into.reset(Opcode.RECEIVE, current.wrId);
        if (flushBudget > 0) {
            flushBudget--;
        } else if (current.malformed != null) {
            into.addEntry(new UnusableRegion(current.malformed), 0, IbDevice.MAX_MSG_SIZE);
        } else {
            addEntries(into);
        }
        return true;
    }

    private void addEntries(WorkRequest into) {
        for (int sge = 0; sge < current.numSge(); sge++) {
            long bytes = current.length(sge);
            String problem = bytes == 0 ? null : pd.resolve(current, sge, bytes, true, into);
            if (problem != null) {
                into.addEntry(new UnusableRegion(problem), 0, bytes);
            }
        }
    }

    @Override
    public Completion add(WorkRequest request, Status status, long length, WorkQueue workQueue, int slots) {
        result.set(request.id, Opcode.RECEIVE, status, length);
        return result;
    }

    @Override
    public void publish(boolean solicited) {
        boolean succeeded = result.status == Status.SUCCESS;
        completion.wrId = result.id;
        completion.status = result.status;
        completion.opcode = result.opcode == Opcode.RECEIVE_WRITE ? IbWc.RECV_RDMA_WITH_IMM : IbWc.RECV;
        completion.byteLen = (int) result.length;
        completion.immData = result.hasImmediate ? result.immediate : 0;
        completion.invalidateRkey = result.invalidated ? result.invalidatedKey : 0;
        completion.qpNum = qp.qpNum();
        completion.srcQp = result.sourceQueuePair;
        completion.wcFlags = (succeeded && init.qpType() == IbQpType.UD ? IbWc.GRH : 0)
                | (result.hasImmediate ? IbWc.WITH_IMM : 0)
                | (result.invalidated ? IbWc.WITH_INV : 0);
        completion.solicited = solicited || !succeeded;
        init.recvCq().add(completion);
    }
}
