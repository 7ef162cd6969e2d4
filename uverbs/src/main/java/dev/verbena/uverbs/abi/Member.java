package dev.verbena.uverbs.abi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * A member of a C struct, by its name in the headers. Numbers are in the host's byte order. Held in a constant, a member
 * compiles to a bounds check and one load or store.
 */
public record Member(String name, int offset, int size) {
    /** Reads from the struct that begins {@code at} bytes into the memory. Members of 1, 2 and 4 bytes are unsigned. */
    public long get(MemorySegment memory, long at) {
        return switch (size) {
            case 1 -> Byte.toUnsignedLong(memory.get(JAVA_BYTE, at + offset));
            case 2 -> memory.get(JAVA_CHAR_UNALIGNED, at + offset);
            case 4 -> Integer.toUnsignedLong(memory.get(JAVA_INT_UNALIGNED, at + offset));
            default -> memory.get(JAVA_LONG_UNALIGNED, at + offset);
        };
    }

    public long get(MemorySegment struct) {
        return get(struct, 0);
    }

    /** A member of 4 bytes can come out negative. */
    public int getInt(MemorySegment memory, long at) {
        return (int) get(memory, at);
    }

    public int getInt(MemorySegment struct) {
        return (int) get(struct, 0);
    }

    public void set(MemorySegment memory, long at, long value) {
        switch (size) {
            case 1 -> memory.set(JAVA_BYTE, at + offset, (byte) value);
            case 2 -> memory.set(JAVA_CHAR_UNALIGNED, at + offset, (char) value);
            case 4 -> memory.set(JAVA_INT_UNALIGNED, at + offset, (int) value);
            default -> memory.set(JAVA_LONG_UNALIGNED, at + offset, value);
        }
    }

    public void set(MemorySegment struct, long value) {
        set(struct, 0, value);
    }

    /** The bytes of a member that is an array or another struct. */
    public MemorySegment slice(MemorySegment struct) {
        return struct.asSlice(offset, size);
    }

    public byte[] getBytes(MemorySegment struct) {
        return slice(struct).toArray(JAVA_BYTE);
    }

    /** The bytes may be fewer than the member holds. */
    public void setBytes(MemorySegment struct, byte[] bytes) {
        slice(struct).copyFrom(MemorySegment.ofArray(bytes));
    }
}
