package dev.verbena.cli.bench;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * The test data of a round. It depends on the offset, so misplaced bytes are found, and every byte differs from the
 * previous round's.
 */
final class DataPattern {
    private static final ValueLayout.OfLong WORD = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final long EVERY_BYTE = 0x0101_0101_0101_0101L;

    private DataPattern() {}

    static void fill(MemorySegment memory, int round) {
        long at = 0;
        for (; at + Long.BYTES <= memory.byteSize(); at += Long.BYTES) {
            memory.set(WORD, at, word(at, round));
        }
        for (; at < memory.byteSize(); at++) {
            memory.set(ValueLayout.JAVA_BYTE, at, byteAt(at, round));
        }
    }

    /** The offset of the first byte that is not the round's, or -1. */
    static long firstWrongByte(MemorySegment memory, int round) {
        long at = 0;
        while (at + Long.BYTES <= memory.byteSize() && memory.get(WORD, at) == word(at, round)) {
            at += Long.BYTES;
        }
        for (; at < memory.byteSize(); at++) {
            if (memory.get(ValueLayout.JAVA_BYTE, at) != byteAt(at, round)) {
                return at;
            }
        }
        return -1;
    }

    private static long word(long offset, int round) {
        long mixed = (offset / Long.BYTES + 1) * 0x9e37_79b9_7f4a_7c15L;
        return mixed ^ (mixed >>> 32) ^ (EVERY_BYTE * (round & 0xff));
    }

    private static byte byteAt(long offset, int round) {
        return (byte) (word(offset, round) >>> (offset % Long.BYTES * Byte.SIZE));
    }
}
