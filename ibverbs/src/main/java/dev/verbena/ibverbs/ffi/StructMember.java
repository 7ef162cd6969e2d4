package dev.verbena.ibverbs.ffi;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/**
 * A member of a C struct, by its name in the headers. Pointers are plain {@code long}s throughout, so that no call or
 * access allocates. Held in a constant, a member compiles to a single load or store.
 */
public record StructMember(String name, long offset, int size) {
    public long addressIn(long struct) {
        return struct + offset;
    }

    /** Members of 1, 2 and 4 bytes are read as unsigned. */
    public long get(long struct) {
        return switch (size) {
            case 1 -> Byte.toUnsignedLong(NativeMemory.ALL.get(ValueLayout.JAVA_BYTE, addressIn(struct)));
            case 2 -> NativeMemory.ALL.get(ValueLayout.JAVA_CHAR_UNALIGNED, addressIn(struct));
            case 4 -> Integer.toUnsignedLong(NativeMemory.ALL.get(ValueLayout.JAVA_INT_UNALIGNED, addressIn(struct)));
            default -> NativeMemory.ALL.get(ValueLayout.JAVA_LONG_UNALIGNED, addressIn(struct));
        };
    }

    public int getInt(long struct) {
        return (int) get(struct);
    }

    public void set(long struct, long value) {
        switch (size) {
            case 1 -> NativeMemory.ALL.set(ValueLayout.JAVA_BYTE, addressIn(struct), (byte) value);
            case 2 -> NativeMemory.ALL.set(ValueLayout.JAVA_CHAR_UNALIGNED, addressIn(struct), (char) value);
            case 4 -> NativeMemory.ALL.set(ValueLayout.JAVA_INT_UNALIGNED, addressIn(struct), (int) value);
            default -> NativeMemory.ALL.set(ValueLayout.JAVA_LONG_UNALIGNED, addressIn(struct), value);
        }
    }

    public byte[] getBytes(long struct) {
        return NativeMemory.bytesAt(addressIn(struct), size);
    }

    public void setBytes(long struct, byte[] bytes) {
        MemorySegment.copy(bytes, 0, NativeMemory.ALL, ValueLayout.JAVA_BYTE, addressIn(struct), size);
    }

    public String getString(long struct) {
        return MemorySegment.ofArray(Arrays.copyOf(getBytes(struct), size + 1)).getString(0);
    }
}
