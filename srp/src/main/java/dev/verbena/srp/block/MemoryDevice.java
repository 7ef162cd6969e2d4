package dev.verbena.srp.block;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** A disk in native memory. */
final class MemoryDevice extends AbstractBlockDevice {
    private static final long WORTH_HUGE_PAGES = 32 << 20;
    private static final int MADV_HUGEPAGE = 14;
    private static final int MADV_COLLAPSE = 25;

    private final Arena arena;
    private final MemorySegment memory;
    private final AtomicBoolean closed = new AtomicBoolean();

    MemoryDevice(long bytes, BlockOptions options) {
        super(bytes, options, Objects.requireNonNullElseGet(options.serial(), Serials::random));
        options.requireWholeBlocks(bytes);
        arena = Arena.ofShared();
        memory = arena.allocate(bytes, 4096);
        askForHugePages();
    }

    /** With small pages, nearly every block that is read or written at random misses the TLB. Linux may say no. */
    private void askForHugePages() {
        if (memory.byteSize() >= WORTH_HUGE_PAGES && LinuxSyscalls.isUsable()) {
            LinuxSyscalls.call(LinuxSyscalls.Functions.MADVISE, memory, memory.byteSize(), MADV_HUGEPAGE);
            LinuxSyscalls.call(LinuxSyscalls.Functions.MADVISE, memory, memory.byteSize(), MADV_COLLAPSE);
        }
    }

    @Override
    public boolean mayBlock() {
        return false;
    }

    @Override
    public void read(long offset, MemorySegment into) {
        checkRange(offset, into.byteSize());
        MemorySegment.copy(memory, offset, into, 0, into.byteSize());
    }

    @Override
    public void write(long offset, MemorySegment from) throws IOException {
        checkChange(offset, from.byteSize());
        MemorySegment.copy(from, 0, memory, offset, from.byteSize());
    }

    @Override
    public void flush() {}

    @Override
    public void unmap(long offset, long length) throws IOException {
        checkChange(offset, length);
        memory.asSlice(offset, length).fill((byte) 0);
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            arena.close();
        }
    }

    @Override
    public String toString() {
        return "memory";
    }
}
