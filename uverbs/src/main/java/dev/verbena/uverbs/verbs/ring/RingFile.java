package dev.verbena.uverbs.verbs.ring;

import static java.util.Objects.requireNonNull;

import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.Syscall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.TreeMap;

/**
 * The memfd that a program has as its uverbs descriptor, and from which it maps its rings. It is sparse, so only the pages
 * in use cost memory. It is sealed, because we would get SIGBUS if the program could shrink it.
 */
public final class RingFile implements AutoCloseable {
    public static final long BYTES = 1L << 32;

    /** A ring's offset must be a multiple of the page size, and no system that we run on has larger pages. */
    private static final long ALIGNMENT = 1 << 16;

    private static final int MFD_CLOEXEC = 1;
    private static final int MFD_ALLOW_SEALING = 2;
    private static final int F_ADD_SEALS = 1033;
    private static final int F_SEAL_SEAL = 1;
    private static final int F_SEAL_SHRINK = 2;
    private static final int F_SEAL_GROW = 4;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;
    private static final int FALLOC_FL_KEEP_SIZE = 1;
    private static final int FALLOC_FL_PUNCH_HOLE = 2;

    private final Arena arena = Arena.ofShared();
    private final int descriptor;

    /** One mapping holds all the rings, so that no program can use up our {@code vm.max_map_count}. */
    private final MemorySegment memory;

    /** The length of each free range, by its offset. */
    private final TreeMap<Long, Long> free = new TreeMap<>();

    /** @param reserved how many bytes at the start hold no ring */
    @SuppressWarnings("restricted")
    public RingFile(int reserved) throws ErrnoException {
        descriptor = createMemfd();
        try {
            Syscall.FTRUNCATE.check(descriptor, BYTES);
            Syscall.FCNTL.check(descriptor, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW);
            long address = Syscall.MMAP.check(0, BYTES, PROT_READ_WRITE, MAP_SHARED, descriptor, 0);
            memory = MemorySegment.ofAddress(address)
                    .reinterpret(BYTES, arena, _ -> Syscall.MUNMAP.call(address, BYTES, 0, 0));
        } catch (ErrnoException e) {
            Syscall.close(descriptor);
            throw e;
        }
        free.put(align(reserved), BYTES - align(reserved));
    }

    private static int createMemfd() throws ErrnoException {
        try (Arena name = Arena.ofConfined()) {
            return (int) Syscall.MEMFD_CREATE.check(
                    name.allocateFrom("verbena-uverbs").address(), MFD_CLOEXEC | MFD_ALLOW_SEALING);
        }
    }

    private static long align(long bytes) {
        return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    public int descriptor() {
        return descriptor;
    }

    /** The whole file. */
    public MemorySegment memory() {
        return memory;
    }

    /** Returns the offset of a range that no other ring has. */
    long allocate(long bytes) throws ErrnoException {
        long needed = align(bytes);
        long offset = firstFit(needed);
        long spare = requireNonNull(free.remove(offset)) - needed;
        if (spare > 0) {
            free.put(offset + needed, spare);
        }
        return offset;
    }

    private long firstFit(long bytes) throws ErrnoException {
        for (Map.Entry<Long, Long> range : free.entrySet()) {
            if (range.getValue() >= bytes) {
                return range.getKey();
            }
        }
        throw new ErrnoException(Errno.ENOMEM, "The queues of one context may take only " + (BYTES >> 30) + " GiB.");
    }

    void free(long offset, long bytes) {
        long length = align(bytes);
        releasePages(offset, length);
        Long after = free.remove(offset + length);
        length += after == null ? 0 : after;
        Map.Entry<Long, Long> before = free.lowerEntry(offset);
        if (before != null && before.getKey() + before.getValue() == offset) {
            free.put(before.getKey(), before.getValue() + length);
        } else {
            free.put(offset, length);
        }
    }

    private void releasePages(long offset, long length) {
        Syscall.FALLOCATE.call(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, length);
    }

    /** The pages are given back even if a process still has the file mapped. */
    @Override
    public void close() {
        arena.close();
        releasePages(0, BYTES);
        Syscall.close(descriptor);
    }
}
