package dev.verbena.ibverbs;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A member of a C struct, by its name in the headers. Pointers are plain {@code long}s throughout, so that no call or
 * access allocates. Held in a constant, a field compiles to a single load or store.
 */
record Field(String name, long offset, int size) {
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    long at(long struct) {
        return struct + offset;
    }

    /** Fields of 1, 2 and 4 bytes are read as unsigned. */
    long get(long struct) {
        return switch (size) {
            case 1 -> Byte.toUnsignedLong(MEMORY.get(ValueLayout.JAVA_BYTE, at(struct)));
            case 2 -> MEMORY.get(ValueLayout.JAVA_CHAR_UNALIGNED, at(struct));
            case 4 -> Integer.toUnsignedLong(MEMORY.get(ValueLayout.JAVA_INT_UNALIGNED, at(struct)));
            default -> MEMORY.get(ValueLayout.JAVA_LONG_UNALIGNED, at(struct));
        };
    }

    int getInt(long struct) {
        return (int) get(struct);
    }

    void set(long struct, long value) {
        switch (size) {
            case 1 -> MEMORY.set(ValueLayout.JAVA_BYTE, at(struct), (byte) value);
            case 2 -> MEMORY.set(ValueLayout.JAVA_CHAR_UNALIGNED, at(struct), (char) value);
            case 4 -> MEMORY.set(ValueLayout.JAVA_INT_UNALIGNED, at(struct), (int) value);
            default -> MEMORY.set(ValueLayout.JAVA_LONG_UNALIGNED, at(struct), value);
        }
    }

    byte[] getBytes(long struct) {
        return bytesAt(at(struct), size);
    }

    void setBytes(long struct, byte[] bytes) {
        MemorySegment.copy(bytes, 0, MEMORY, ValueLayout.JAVA_BYTE, at(struct), size);
    }

    String getString(long struct) {
        return MemorySegment.ofArray(Arrays.copyOf(getBytes(struct), size + 1)).getString(0);
    }

    static byte[] bytesAt(long address, int length) {
        return MEMORY.asSlice(address, length).toArray(ValueLayout.JAVA_BYTE);
    }

    static long pointerAt(long address) {
        return MEMORY.get(ValueLayout.JAVA_LONG_UNALIGNED, address);
    }

    /** To or from network byte order. */
    static int network(int value) {
        return ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? value : Integer.reverseBytes(value);
    }
}
