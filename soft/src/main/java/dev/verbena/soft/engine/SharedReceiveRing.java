package dev.verbena.soft.engine;

import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.sync.ProgressLock;

/** A shared receive queue. It has its own lock, since groups may share it. */
final class SharedReceiveRing extends ReceiveRing implements SharedReceiveQueueHandle {
    private final ProgressLock lock = new ProgressLock();
    private final Runnable onLowWater;
    private int lowWater;
    private boolean closed;

    SharedReceiveRing(int depth, int scatterEntries, Runnable onLowWater) {
        super(depth, scatterEntries);
        this.onLowWater = onLowWater;
    }

    @Override
    public boolean postReceives(WorkList requests) {
        try (var _ = lock.hold()) {
            if (closed) {
                throw new ClosedResourceException("The shared receive queue is closed");
            }
            return super.postReceives(requests);
        }
    }

    @Override
    public boolean take(WorkRequest into) {
        try (var _ = lock.hold()) {
            boolean taken = super.take(into);
            if (taken && waiting() < lowWater) {
                lowWater = 0;
                onLowWater.run();
            }
            return taken;
        }
    }

    @Override
    public void free(int slots) {
        try (var _ = lock.hold()) {
            super.free(slots);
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
