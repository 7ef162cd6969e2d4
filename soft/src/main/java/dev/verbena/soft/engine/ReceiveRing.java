package dev.verbena.soft.engine;

import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.Arrays;

/** Posted receives that no message has taken yet. It has its own lock, since groups may share it. */
final class ReceiveRing implements WorkQueue, ReceiveSource, SharedReceiveQueueHandle {
    private final ProgressLock lock = new ProgressLock();
    private final WorkRequest[] ring;
    private final int scatterEntries;
    private final Runnable onLowWater;
    private int head;
    private int waiting;
    private int slotsTaken;
    private int lowWater;
    private boolean closed;

    ReceiveRing(int depth, int scatterEntries, Runnable onLowWater) {
        this.scatterEntries = scatterEntries;
        this.onLowWater = onLowWater;
        ring = new WorkRequest[depth];
        Arrays.setAll(ring, _ -> newSlot());
    }

    WorkRequest newSlot() {
        return new WorkRequest(scatterEntries, 0);
    }

    @Override
    public boolean postReceives(WorkList requests) {
        try (var _ = lock.hold()) {
            if (closed) {
                throw new ClosedResourceException("The shared receive queue is closed");
            }
            if (slotsTaken + requests.size() > ring.length) {
                return false;
            }
            for (int index = 0; index < requests.size(); index++) {
                ring[(head + waiting++) % ring.length].copyFrom(requests.get(index));
            }
            slotsTaken += requests.size();
            return true;
        }
    }

    @Override
    public boolean take(WorkRequest into) {
        try (var _ = lock.hold()) {
            if (waiting == 0) {
                return false;
            }
            into.copyFrom(ring[head]);
            head = (head + 1) % ring.length;
            if (--waiting < lowWater) {
                lowWater = 0;
                onLowWater.run();
            }
            return true;
        }
    }

    @Override
    public void free(int slots) {
        try (var _ = lock.hold()) {
            slotsTaken -= slots;
        }
    }

    @Override
    public void armLowWater(int level) {
        try (var _ = lock.hold()) {
            lowWater = level;
        }
    }

    @Override
    public void close() {
        try (var _ = lock.hold()) {
            closed = true;
        }
    }
}
