package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.memory.QueuePairGrants;
import dev.verbena.ibverbs.wq.IbvReceiveQueue;
import dev.verbena.ibverbs.wq.IbvSendQueue;
import dev.verbena.ibverbs.wq.PostedSends;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.QueuePairStateMachine;
import java.util.function.Supplier;

/** The send and receive sides of one queue pair, with their completion queues and the grants that they bind. */
record WorkQueues(
        PostedSends postedSends,
        IbvSendQueue sendQueue,
        IbvCompletionQueue sendCq,
        IbvReceiveQueue receiveQueue,
        IbvCompletionQueue receiveCq,
        QueuePairGrants grants) {

    static WorkQueues create(
            QueuePairSetup setup, IbvPort port, QueuePairStateMachine state, Supplier<String> peerName) {
        QueuePairOptions options = setup.options();
        PostedSends posted =
                new PostedSends(setup.owner(), options.sendDepth(), setup.sendCq(), port.quirks(), peerName);
        QueuePairGrants grants = new QueuePairGrants(
                setup.group().lock(), setup.domain(), options.sendDepth(), state::hasFailed, posted::hasCompleted);
        return new WorkQueues(
                posted,
                new IbvSendQueue(port, options, posted, peerName),
                setup.sendCq(),
                new IbvReceiveQueue(setup.owner(), port, options, setup.receiveCq(), setup.srq(), grants, peerName),
                setup.receiveCq(),
                grants);
    }

    void drainCompletionQueues() {
        sendCq.drain();
        receiveCq.drain();
    }

    /** Whether the device has yet to complete a signalled request or a receive, on a queue that is still polled. */
    boolean isOwedCompletion() {
        return (!sendCq.isClosed() && sendQueue.isOwedCompletion())
                || (!receiveCq.isClosed() && receiveQueue.isOwedCompletion());
    }

    boolean mayGetCompletion() {
        return !sendCq.isClosed() && sendQueue.mayGetCompletion();
    }

    /** Completes every outstanding request, the one that failed with its status. Returns how many were flushed. */
    int flush(long failedSendWrId, long failedReceiveSlot, Status status) {
        int count = postedSends.flush(failedSendWrId, status) + receiveQueue.flush(failedReceiveSlot, status);
        sendCq.wakeWaiters();
        receiveCq.wakeWaiters();
        return count;
    }
}
