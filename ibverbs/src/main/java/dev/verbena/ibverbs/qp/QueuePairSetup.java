package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.control.RefCount;
import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.memory.NativeProtectionDomain;
import dev.verbena.ibverbs.wq.IbvSharedReceiveQueue;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import java.util.List;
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

    /** The references that keep what the native queue pair depends on. */
    List<RefCount> parents() {
        return List.of(
                sendCq.references(), receiveCq.references(), srq == null ? domain.references() : srq.references());
    }

    /** The group of both completion queues, and so of the queue pair. */
    public QueuePairGroup group() {
        return sendCq.group();
    }
}
