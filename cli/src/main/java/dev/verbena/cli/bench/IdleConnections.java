package dev.verbena.cli.bench;

import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Idle queue pairs, which show how much they slow a busy one. Their protection domain has no memory regions. */
public final class IdleConnections {
    public static final int MAX = 10_000;

    private static final QueuePairOptions OPTIONS =
            QueuePairOptions.defaults().withSendDepth(1).withReceiveDepth(0).withReadDepths(1, 1);

    private final ProtectionDomain domain;
    private final CompletionQueue queue;
    private final Set<QueuePair> queuePairs = ConcurrentHashMap.newKeySet();

    IdleConnections(Device device) throws RdmaException {
        domain = device.createDomain();
        queue = device.createCompletionQueue(1);
    }

    /** A new queue pair, to connect or accept with. */
    QueuePair add() throws RdmaException {
        QueuePair queuePair = domain.createQueuePair(queue, OPTIONS);
        queuePairs.add(queuePair);
        return queuePair;
    }

    /** Closes a queue pair, if it is one of these. */
    void remove(QueuePair queuePair) {
        if (queuePairs.remove(queuePair)) {
            queuePair.close();
        }
    }

    /**
     * Returns whether another connection fits. At the limit it first removes failed ones, since a device drops
     * disconnect events when many come at once.
     */
    boolean makeRoom() {
        if (queuePairs.size() >= MAX) {
            queuePairs.stream().filter(each -> each.failure().isPresent()).forEach(this::remove);
        }
        return queuePairs.size() < MAX;
    }

    /** Throws if any idle connection has failed, since the measurement would then be of fewer than it claims. */
    void checkAllConnected() throws RdmaException {
        for (QueuePair queuePair : queuePairs) {
            Optional<Failure> failure = queuePair.failure();
            if (failure.isPresent()) {
                throw failure.get().toException();
            }
        }
    }
}
