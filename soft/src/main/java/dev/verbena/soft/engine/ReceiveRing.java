package dev.verbena.soft.engine;

import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import java.util.Arrays;

/** Posted receives that no message has taken yet. A queue pair's own ring is guarded by its group's lock. */
sealed class ReceiveRing implements WorkQueue, ReceiveSource permits SharedReceiveRing {
    private final WorkRequest[] ring;
    private final int scatterEntries;
    private int head;
    private int tail;
    private int waiting;
    private int slotsTaken;

    ReceiveRing(int depth, int scatterEntries) {
        this.scatterEntries = scatterEntries;
        ring = new WorkRequest[depth];
        Arrays.setAll(ring, _ -> newSlot());
    }

    final WorkRequest newSlot() {
        return new WorkRequest(scatterEntries, 0);
    }

    final int waiting() {
        return waiting;
    }

    public boolean postReceives(WorkList requests) {
        if (slotsTaken + requests.size() > ring.length) {
            return false;
        }
        for (int index = 0; index < requests.size(); index++) {
            ring[tail].copyFrom(requests.get(index));
            tail = after(tail);
        }
        waiting += requests.size();
        slotsTaken += requests.size();
        return true;
    }

    @Override
    public boolean take(WorkRequest into) {
        if (waiting == 0) {
            return false;
        }
        into.copyFrom(ring[head]);
        head = after(head);
        waiting--;
        return true;
    }

    private int after(int slot) {
        return slot + 1 == ring.length ? 0 : slot + 1;
    }

    @Override
    public void free(int slots) {
        slotsTaken -= slots;
    }
}
