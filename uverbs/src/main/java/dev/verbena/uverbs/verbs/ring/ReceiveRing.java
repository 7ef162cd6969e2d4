package dev.verbena.uverbs.verbs.ring;

import dev.verbena.soft.ib.IbRecvRing;
import dev.verbena.soft.ib.IbRecvWr;
import dev.verbena.uverbs.abi.RdmaUserRxe.RecvWqe;
import dev.verbena.uverbs.abi.RdmaUserRxe.Sge;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;

/** A receive queue, of one queue pair or shared. */
public final class ReceiveRing implements IbRecvRing {
    private final int maxSge;
    private Ring ring;
    private int consumer;

    public ReceiveRing(RingFile file, int entries, int maxSge) throws ErrnoException {
        this.maxSge = maxSge;
        ring = new Ring(file, entries, RecvWqe.STRUCT.size() + maxSge * Sge.STRUCT.size());
    }

    public int capacity() {
        return ring.capacity();
    }

    public int maxSge() {
        return maxSge;
    }

    @Override
    public boolean take(IbRecvWr into) {
        int producer = ring.producer();
        if (producer == consumer) {
            return false;
        }
        if (producer != ring.wrap(producer)) {
            WorkQueueEntries.rejectProducerIndex(ring, consumer, into);
        } else {
            read(consumer, into);
        }
        consumer = ring.wrap(consumer + 1);
        ring.setConsumer(consumer);
        return true;
    }

    @Override
    public boolean peek(int index, IbRecvWr into) {
        if (index >= size()) {
            return false;
        }
        read(consumer + index, into);
        return true;
    }

    private void read(int index, IbRecvWr into) {
        MemorySegment memory = ring.memory();
        long at = ring.slot(index);
        into.wrId = RecvWqe.WR_ID.get(memory, at);
        WorkQueueEntries.readSges(memory, at + RecvWqe.STRUCT.size(), RecvWqe.NUM_SGE.get(memory, at), maxSge, into);
    }

    @Override
    public int size() {
        return ring.wrap(ring.producer() - consumer);
    }

    /** Moves the receives to a new ring, which the program then has to map. */
    public void resize(int entries) throws ErrnoException {
        ring = ring.resize(entries, consumer, size());
        consumer = 0;
    }

    public void describe(MemorySegment mminfo) {
        ring.describe(mminfo);
    }

    public void free() {
        ring.free();
    }
}
