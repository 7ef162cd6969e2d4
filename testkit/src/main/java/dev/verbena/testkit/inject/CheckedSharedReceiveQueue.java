package dev.verbena.testkit.inject;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import dev.verbena.verbs.spi.WorkList;

/** A shared receive queue whose receives strict mode keeps track of. */
record CheckedSharedReceiveQueue(SharedReceiveQueueHandle real, ReceivePoster poster)
        implements SharedReceiveQueueHandle {
    @Override
    public boolean postReceives(WorkList requests) {
        return poster.post(requests, true);
    }

    @Override
    public void armLowWater(int level) throws RdmaException {
        real.armLowWater(level);
    }

    @Override
    public void close() {
        real.close();
    }
}
