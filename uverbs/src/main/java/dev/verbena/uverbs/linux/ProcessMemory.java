package dev.verbena.uverbs.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.soft.ib.IbAddressSpace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;

/**
 * Another process's memory, through a descriptor for /proc/self/mem that it opened and gave us. Long copies use {@code
 * process_vm_readv} and {@code process_vm_writev}, which are twice as fast, unless the system refuses them. One thread
 * at a time may use it.
 */
public final class ProcessMemory implements IbAddressSpace, AutoCloseable {
    /** Below this, the descriptor is as fast. */
    private static final int LEAST_BULK_BYTES = 8 * 1024;

    private static final int IOVEC_BYTES = 16;

    /** Our {@code struct iovec}, two for the process, and a byte of scratch space. */
    private final MemorySegment vectors = Arena.ofAuto().allocate(3 * IOVEC_BYTES + 1, Long.BYTES);

    private int descriptor;
    /** It is 0 where only the descriptor may be used. */
    private int pid;

    /** With a process id of 0, only the descriptor is used. */
    public ProcessMemory(int pid, int descriptor) {
        this.pid = pid;
        this.descriptor = descriptor;
    }

    public ProcessMemory(int descriptor) {
        this(0, descriptor);
    }

    /** Copies to native memory. Returns false if any of the range is not mapped, or the process has ended. */
    @Override
    public boolean read(long address, MemorySegment into, long at, int bytes) {
        Objects.checkFromIndexSize(at, bytes, into.byteSize());
        long ours = into.address() + at;
        try {
            return (isBulk(bytes) && copyInBulk(Syscall.PROCESS_VM_READV, address, ours, bytes, 0))
                    || copy(Syscall.PREAD, address, ours, bytes);
        } finally {
            Reference.reachabilityFence(into);
        }
    }

    /**
     * Copies from native memory. Returns false if any of the range is not mapped, or the process has ended.
     *
     * <p>Programs poll the last byte of a buffer to learn that a Write has arrived, and the stores of one copy have no
     * order. So the aligned word with that byte is a copy of its own, which comes last.
     */
    @Override
    public boolean write(long address, MemorySegment from, long at, int bytes) {
        Objects.checkFromIndexSize(at, bytes, from.byteSize());
        long ours = from.address() + at;
        int tail = (int) Math.min(bytes, ((address + bytes - 1) & (Long.BYTES - 1)) + 1);
        int head = bytes - tail;
        try {
            return (isBulk(bytes)
                            && isSameImage(address)
                            && copyInBulk(Syscall.PROCESS_VM_WRITEV, address, ours, head, tail))
                    || (copy(Syscall.PWRITE, address, ours, head)
                            && copy(Syscall.PWRITE, address + head, ours + head, tail));
        } finally {
            Reference.reachabilityFence(from);
        }
    }

    private boolean isBulk(int bytes) {
        return pid != 0 && bytes >= LEAST_BULK_BYTES;
    }

    /** The process id outlives an exec, and the descriptor does not. A late Write must not reach the new program. */
    private boolean isSameImage(long address) {
        return copy(Syscall.PREAD, address, vectors.address() + 3 * IOVEC_BYTES, 1);
    }

    private boolean copy(Syscall call, long address, long ours, int bytes) {
        return bytes == 0 || call.call(descriptor, ours, bytes, address) == bytes;
    }

    private boolean copyInBulk(Syscall call, long address, long ours, int head, int tail) {
        setVector(0, ours, head + tail);
        setVector(1, address, head);
        setVector(2, address + head, tail);
        long result = call.call(pid, vectors.address(), 1, vectors.address() + IOVEC_BYTES, tail == 0 ? 1 : 2, 0);
        if (result < 0 && result != -Errno.EFAULT) {
            pid = 0;
        }
        return result == head + tail;
    }

    private void setVector(int index, long base, long length) {
        vectors.setAtIndex(JAVA_LONG, 2L * index, base);
        vectors.setAtIndex(JAVA_LONG, 2L * index + 1, length);
    }

    @Override
    public void close() {
        Syscall.close(descriptor);
        descriptor = -1;
        pid = 0;
    }
}
