package dev.verbena.verbs.spi;

import dev.verbena.verbs.RdmaException;

/** A shared receive queue. */
public interface SharedReceiveQueueHandle {
    boolean postReceives(WorkList requests);

    void armLowWater(int level) throws RdmaException;

    void close();
}
