package dev.verbena.srp.wire;

import java.lang.foreign.MemorySegment;

/** SRP's memory descriptor: the address, remote key and length of one piece of the initiator's memory. */
public final class MemoryDescriptor {
    public static final int BYTES = 16;

    private MemoryDescriptor() {}

    public static long address(MemorySegment memory, long at) {
        return memory.get(Iu.LONG, at);
    }

    public static int key(MemorySegment memory, long at) {
        return memory.get(Iu.INT, at + 8);
    }

    public static long length(MemorySegment memory, long at) {
        return Iu.unsignedAt(memory, at + 12);
    }

    public static void write(MemorySegment memory, long at, long address, int key, int length) {
        memory.set(Iu.LONG, at, address);
        memory.set(Iu.INT, at + 8, key);
        memory.set(Iu.INT, at + 12, length);
    }
}
