package dev.verbena.uverbs.fuzz;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.fuzzing.Input;
import dev.verbena.uverbs.abi.Member;
import dev.verbena.uverbs.abi.RdmaUserRxe.QueueBuf;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.Syscall;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A program's side of a small ring. It keeps its own copy of the header, so that a scribble misleads only the device. */
final class MappedRing implements AutoCloseable {
    private static final int BYTES = 1 << 16;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;

    private final MemorySegment memory;
    private final int log2SlotBytes;
    private final int mask;

    /** The index that the program moves: a work queue's producer, or a completion queue's consumer. */
    private int index;

    @SuppressWarnings("restricted")
    MappedRing(int memfd, long offset) throws ErrnoException {
        long address = Syscall.MMAP.check(0, BYTES, PROT_READ_WRITE, MAP_SHARED, memfd, offset);
        memory = MemorySegment.ofAddress(address).reinterpret(BYTES);
        log2SlotBytes = QueueBuf.LOG2_ELEM_SIZE.getInt(memory);
        mask = QueueBuf.INDEX_MASK.getInt(memory);
    }

    private MemorySegment takeSlot() {
        MemorySegment slot =
                memory.asSlice(QueueBuf.STRUCT.size() + ((long) index << log2SlotBytes), 1L << log2SlotBytes);
        index = (index + 1) & mask;
        return slot;
    }

    /** It does not look whether there is room. */
    void post(@Nullable Input input, Consumer<Fields> filler) {
        filler.accept(new Fields(takeSlot().fill((byte) 0), input));
        new Fields(memory, input).set(QueueBuf.PRODUCER_INDEX, index);
    }

    @Nullable
    MemorySegment poll() {
        if ((QueueBuf.PRODUCER_INDEX.getInt(memory) & mask) == index) {
            return null;
        }
        MemorySegment slot = takeSlot();
        QueueBuf.CONSUMER_INDEX.set(memory, index);
        return slot;
    }

    void scribble(Input input) {
        if (input.flip()) {
            Member word = input.oneOf(List.of(
                    QueueBuf.PRODUCER_INDEX, QueueBuf.CONSUMER_INDEX, QueueBuf.INDEX_MASK, QueueBuf.LOG2_ELEM_SIZE));
            word.set(memory, input.flip() ? input.below(mask + 1) : input.number(Integer.BYTES));
        } else {
            int at = QueueBuf.STRUCT.size() + input.size(((mask + 1) << log2SlotBytes) - Long.BYTES);
            memory.set(JAVA_LONG_UNALIGNED, at, input.number(Long.BYTES));
        }
    }

    @Override
    public void close() {
        Syscall.MUNMAP.call(memory.address(), BYTES, 0, 0);
    }
}
