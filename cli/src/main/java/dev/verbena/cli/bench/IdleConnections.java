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

/** Queue pairs that carry nothing, to show what they cost one that is busy. Their domain holds no memory. */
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

    /** Whether another fits. A device drops events when many come at once, so some here may have ended unnoticed. */
    boolean makeRoom() {
        if (queuePairs.size() >= MAX) {
            queuePairs.stream().filter(each -> each.failure().isPresent()).forEach(this::remove);
        }
        return queuePairs.size() < MAX;
    }

    /** A figure taken beside connections that had gone would be wrong. */
    void checkAllConnected() throws RdmaException {
        for (QueuePair queuePair : queuePairs) {
            Optional<Failure> failure = queuePair.failure();
            if (failure.isPresent()) {
                throw failure.get().toException();
            }
        }
    }
}
