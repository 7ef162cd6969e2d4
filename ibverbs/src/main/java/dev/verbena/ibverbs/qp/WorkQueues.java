package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.memory.QueuePairGrants;
import dev.verbena.ibverbs.wq.IbvReceiveQueue;
import dev.verbena.ibverbs.wq.IbvSendQueue;
import dev.verbena.ibverbs.wq.SendQueueSlots;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.Status;

/** The send and receive sides of one queue pair, with their completion queues and the grants that they bind. */
record WorkQueues(
        SendQueueSlots sendSlots,
        IbvSendQueue sendQueue,
        IbvCompletionQueue sendCq,
        IbvReceiveQueue receiveQueue,
        IbvCompletionQueue receiveCq,
        QueuePairGrants grants) {

    static WorkQueues create(QueuePairSetup setup, IbvPort port, QueuePairStateMachine state) {
        QueuePairOptions options = setup.options();
        SendQueueSlots slots = new SendQueueSlots(
                setup.owner(),
                options.sendDepth(),
                setup.sendCq(),
                port.quirks().completesAheadOfReads(),
                state::peerName);
        QueuePairGrants grants = new QueuePairGrants(
                setup.group(), setup.domain(), options.sendDepth(), state::hasFailed, slots::hasCompleted);
        return new WorkQueues(
                slots,
                new IbvSendQueue(port, options, slots, state::peerName),
                setup.sendCq(),
                new IbvReceiveQueue(
                        setup.owner(), port, options, setup.receiveCq(), setup.srq(), grants, state::peerName),
                setup.receiveCq(),
                grants);
    }

    void drainCompletionQueues() {
        sendCq.drain();
        receiveCq.drain();
    }

    /** Completes every outstanding request, the one that failed with its status. Returns how many were flushed. */
    int flush(long failedSendWrId, long failedReceiveSlot, Status status) {
        int count = sendSlots.flush(failedSendWrId, status) + receiveQueue.flush(failedReceiveSlot, status);
        sendCq.wakeWaiters();
        receiveCq.wakeWaiters();
        return count;
    }
}
