package dev.verbena.uverbs.verbs.ring;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbena.uverbs.abi.RdmaUserRxe.Mminfo;
import dev.verbena.uverbs.abi.RdmaUserRxe.QueueBuf;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** One {@code struct rxe_queue_buf}. Its slots number a power of two, and one of them always stays empty. */
final class Ring {
    private static final VarHandle INDEX = JAVA_INT.varHandle();

    private final RingFile file;
    private final long offset;
    private final MemorySegment memory;
    private final int log2SlotBytes;
    private final int mask;

    Ring(RingFile file, int entries, int entryBytes) throws ErrnoException {
        this.file = file;
        log2SlotBytes = Integer.SIZE - Integer.numberOfLeadingZeros(entryBytes - 1);
        mask = capacityFor(entries);
        long bytes = QueueBuf.STRUCT.size() + ((mask + 1L) << log2SlotBytes);
        offset = file.allocate(bytes);
        memory = file.memory().asSlice(offset, bytes);
        QueueBuf.LOG2_ELEM_SIZE.set(memory, log2SlotBytes);
        QueueBuf.INDEX_MASK.set(memory, mask);
        setProducer(0);
        setConsumer(0);
    }

    static int capacityFor(int entries) {
        return 2 * Integer.highestOneBit(Math.max(1, entries)) - 1;
    }

    /** Returns a ring that begins with {@code count} entries of this one, which is freed. */
    Ring resize(int entries, int first, int count) throws ErrnoException {
        if (count > entries) {
            throw new ErrnoException(
                    Errno.EINVAL, "The queue holds " + count + " entries, so it cannot shrink to " + entries + ".");
        }
        int slotBytes = 1 << log2SlotBytes;
        Ring resized = new Ring(file, entries, slotBytes);
        for (int index = 0; index < count; index++) {
            MemorySegment.copy(memory, slot(first + index), resized.memory, resized.slot(index), slotBytes);
        }
        resized.setProducer(count);
        free();
        return resized;
    }

    int capacity() {
        return mask;
    }

    int wrap(int index) {
        return index & mask;
    }

    MemorySegment memory() {
        return memory;
    }

    /** Where a slot begins in {@link #memory}. */
    long slot(int index) {
        return QueueBuf.STRUCT.size() + ((long) wrap(index) << log2SlotBytes);
    }

    /** It is whatever the program left there. */
    int producer() {
        return (int) INDEX.getAcquire(memory, (long) QueueBuf.PRODUCER_INDEX.offset());
    }

    /** It is whatever the program left there. */
    int consumer() {
        return (int) INDEX.getAcquire(memory, (long) QueueBuf.CONSUMER_INDEX.offset());
    }

    void setProducer(int index) {
        INDEX.setRelease(memory, (long) QueueBuf.PRODUCER_INDEX.offset(), wrap(index));
    }

    void setConsumer(int index) {
        INDEX.setRelease(memory, (long) QueueBuf.CONSUMER_INDEX.offset(), wrap(index));
    }

    /** Fills in the {@code struct mminfo} from which the program maps the ring. */
    void describe(MemorySegment mminfo) {
        Mminfo.OFFSET.set(mminfo, offset);
        Mminfo.SIZE.set(mminfo, memory.byteSize());
    }

    void free() {
        file.free(offset, memory.byteSize());
    }
}
