package dev.verbena.uverbs.linux;

import dev.verbena.soft.ib.IbAddressSpace;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;

/** Another process's memory, through a descriptor for /proc/self/mem that it opened and gave us. */
public final class ProcessMemory implements IbAddressSpace, AutoCloseable {
    private int descriptor;

    public ProcessMemory(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Copies to native memory. Returns false if any of the range is not mapped, or the process has ended. */
    @Override
    public boolean read(long address, MemorySegment into, long at, int bytes) {
        return transfer(Syscall.PREAD, address, into, at, bytes);
    }

    /** Copies from native memory. Returns false if any of the range is not mapped, or the process has ended. */
    @Override
    public boolean write(long address, MemorySegment from, long at, int bytes) {
        return transfer(Syscall.PWRITE, address, from, at, bytes);
    }

    private boolean transfer(Syscall call, long address, MemorySegment ours, long at, int bytes) {
        Objects.checkFromIndexSize(at, bytes, ours.byteSize());
        boolean whole = call.call(descriptor, ours.address() + at, bytes, address) == bytes;
        Reference.reachabilityFence(ours);
        return whole;
    }

    @Override
    public void close() {
        Syscall.close(descriptor);
        descriptor = -1;
    }
}
