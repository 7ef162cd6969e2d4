package dev.verbena.uverbs.verbs.ring;

import dev.verbena.soft.ib.IbWr;
import dev.verbena.uverbs.abi.RdmaUserRxe.Sge;
import java.lang.foreign.MemorySegment;

/** What send and receive rings have in common. */
final class WorkQueueEntries {
    private WorkQueueEntries() {}

    /** Reads a scatter/gather list. Its total length is not taken from the ring, since rdma-core 44 adds it up wrongly. */
    static void readSges(MemorySegment memory, long first, long count, int maxSge, IbWr into) {
        if (count > Math.min(maxSge, into.maxSge())) {
            into.malformed = "The work request has more scatter/gather entries than its queue was created for.";
            return;
        }
        for (long index = 0; index < count; index++) {
            long at = first + index * Sge.STRUCT.size();
            into.addSge(Sge.ADDR.get(memory, at), Sge.LENGTH.getInt(memory, at), Sge.LKEY.getInt(memory, at));
        }
    }

    /** Makes one malformed request stand for all that an impossible producer index claims, and mends the index. */
    static void rejectProducerIndex(Ring ring, int next, IbWr into) {
        ring.setProducer(next + 1);
        into.wrId = 0;
        into.malformed = "The program has overwritten the producer index of the work queue.";
    }
}
