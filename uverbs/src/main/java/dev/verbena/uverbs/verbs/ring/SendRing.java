package dev.verbena.uverbs.verbs.ring;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbena.soft.ib.IbAh;
import dev.verbena.soft.ib.IbSendRing;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.uverbs.abi.RdmaUserRxe.SendWqe;
import dev.verbena.uverbs.abi.RdmaUserRxe.Sge;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A send queue. A request keeps its slot until it is retired, so that the program finds the queue full as on an adapter. */
public final class SendRing implements IbSendRing {
    private static final ValueLayout.OfInt BIG_ENDIAN_INT = JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);
    private static final int PAYLOAD = SendWqe.STRUCT.size();

    private final Ring ring;
    private final int maxSge;
    private final @Nullable IntFunction<@Nullable IbAh> addressHandles;
    private int consumer;
    private int taken;

    /**
     * @param maxSge inline data takes the place of these entries
     * @param addressHandles finds an address handle by its number, if the queue pair is for datagrams
     */
    public SendRing(RingFile file, int entries, int maxSge, @Nullable IntFunction<@Nullable IbAh> addressHandles)
            throws ErrnoException {
        this.maxSge = Math.max(1, maxSge);
        this.addressHandles = addressHandles;
        ring = new Ring(file, entries, PAYLOAD + this.maxSge * Sge.STRUCT.size());
    }

    public int capacity() {
        return ring.capacity();
    }

    public int maxSge() {
        return maxSge;
    }

    public int maxInline() {
        return maxSge * Sge.STRUCT.size();
    }

    public boolean hasUntaken() {
        return ring.producer() != ring.wrap(consumer + taken) && taken < ring.capacity();
    }

    @Override
    public boolean take(IbSendWr into) {
        int producer = ring.producer();
        int next = ring.wrap(consumer + taken);
        if (producer == next || taken == ring.capacity()) {
            return false;
        }
        if (producer != ring.wrap(producer) || ring.wrap(producer - consumer) < taken) {
            into.opcode = IbSendWr.SEND;
            WorkQueueEntries.rejectProducerIndex(ring, next, into);
        } else {
            read(ring.memory(), ring.slot(next), into);
        }
        taken++;
        return true;
    }

    private void read(MemorySegment memory, long at, IbSendWr into) {
        into.wrId = SendWqe.WR_ID.get(memory, at);
        into.opcode = SendWqe.OPCODE.getInt(memory, at);
        into.sendFlags = SendWqe.SEND_FLAGS.getInt(memory, at);
        into.immData = memory.get(BIG_ENDIAN_INT, at + SendWqe.EX.offset());
        into.invalidateRkey = SendWqe.EX.getInt(memory, at);
        if (addressHandles != null) {
            into.ah = addressHandles.apply(SendWqe.AH_NUM.getInt(memory, at));
            into.remoteQpn = SendWqe.REMOTE_QPN.getInt(memory, at);
            into.remoteQkey = SendWqe.REMOTE_QKEY.getInt(memory, at);
        } else {
            readOperands(memory, at, into);
        }
        readPayload(memory, at, into);
    }

    private static void readOperands(MemorySegment memory, long at, IbSendWr into) {
        into.remoteAddr = SendWqe.REMOTE_ADDR.get(memory, at);
        switch (into.opcode) {
            case IbSendWr.ATOMIC_CMP_AND_SWP, IbSendWr.ATOMIC_FETCH_AND_ADD -> {
                into.rkey = SendWqe.ATOMIC_RKEY.getInt(memory, at);
                into.compareAdd = SendWqe.COMPARE_ADD.get(memory, at);
                into.swap = SendWqe.SWAP.get(memory, at);
            }
            case IbSendWr.BIND_MW -> {
                into.rkey = SendWqe.MW_NEW_RKEY.getInt(memory, at);
                into.mwRkey = SendWqe.MW_RKEY.getInt(memory, at);
                into.mrLkey = SendWqe.MR_LKEY.getInt(memory, at);
                into.mwAddr = SendWqe.MW_ADDR.get(memory, at);
                into.mwLength = SendWqe.MW_LENGTH.get(memory, at);
                into.mwAccess = SendWqe.MW_ACCESS.getInt(memory, at);
            }
            default -> into.rkey = SendWqe.RKEY.getInt(memory, at);
        }
    }

    private void readPayload(MemorySegment memory, long at, IbSendWr into) {
        long count = SendWqe.NUM_SGE.get(memory, at);
        long length = SendWqe.LENGTH.get(memory, at);
        // ibv_wr_set_inline_data and ibv_wr_atomic_write set no flag, and leave a length with no entries.
        if (count == 0 && length > 0) {
            into.sendFlags |= IbSendWr.INLINE;
        }
        if ((into.sendFlags & IbSendWr.INLINE) == 0) {
            WorkQueueEntries.readSges(memory, at + PAYLOAD, count, maxSge, into);
        } else if (length > Math.min(maxInline(), into.inlineData.length)) {
            into.malformed = "The work request has more inline data than its queue was created for.";
        } else {
            into.inlineLength = (int) length;
            MemorySegment.copy(memory, JAVA_BYTE, at + PAYLOAD, into.inlineData, 0, into.inlineLength);
        }
    }

    @Override
    public void retire(int count) {
        taken -= count;
        consumer = ring.wrap(consumer + count);
        ring.setConsumer(consumer);
    }

    @Override
    public void reset() {
        taken = 0;
        consumer = ring.wrap(ring.producer());
        ring.setConsumer(consumer);
    }

    public void describe(MemorySegment mminfo) {
        ring.describe(mminfo);
    }

    public void free() {
        ring.free();
    }
}
