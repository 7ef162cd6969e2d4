package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.memory.NativeProtectionDomain;
import dev.verbena.ibverbs.wq.IbvSharedReceiveQueue;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import org.jspecify.annotations.Nullable;

/**
 * What a queue pair is created from, as in {@code ibv_qp_init_attr}.
 *
 * @param owner the API's object, which completions and events name
 */
public record QueuePairSetup(
        QueuePair owner,
        NativeProtectionDomain domain,
        IbvCompletionQueue sendCq,
        IbvCompletionQueue receiveCq,
        @Nullable IbvSharedReceiveQueue srq,
        QueuePairOptions options) {

    /** The group of both completion queues, and so of the queue pair. */
    public QueuePairGroup group() {
        return sendCq.group();
    }
}
