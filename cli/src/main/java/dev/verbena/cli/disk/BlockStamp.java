package dev.verbena.cli.disk;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The contents that {@code --verify} writes to a block: a magic number, the block's address, its generation, words
 * computed from those two, and the magic number again. All are 64 bits, little-endian. So a block can be checked on its
 * own.
 */
final class BlockStamp {
    /** "verbena!" */
    private static final long MARK = 0x21616E6562726576L;

    private static final ValueLayout.OfLong WORD = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final int ADDRESS_AT = 8;
    private static final int GENERATION_AT = 16;
    private static final int BODY_AT = 24;
    private static final long STEP = 0x9E3779B97F4A7C15L;

    private final MemorySegment buffer;
    private final int blockSize;

    BlockStamp(MemorySegment buffer, int blockSize) {
        this.buffer = buffer;
        this.blockSize = blockSize;
    }

    void put(long at, long address, long generation) {
        buffer.set(WORD, at, MARK);
        buffer.set(WORD, at + ADDRESS_AT, address);
        buffer.set(WORD, at + GENERATION_AT, generation);
        long word = seed(address, generation);
        for (int i = BODY_AT; i < blockSize - Long.BYTES; i += Long.BYTES) {
            buffer.set(WORD, at + i, word);
            word += STEP;
        }
        buffer.set(WORD, at + blockSize - Long.BYTES, MARK);
    }

    /**
     * Whether a block has a stamp. Either magic number is enough, so that a torn block is not taken for an unwritten
     * one.
     */
    boolean isAt(long at) {
        return buffer.get(WORD, at) == MARK || buffer.get(WORD, at + blockSize - Long.BYTES) == MARK;
    }

    long generation(long at) {
        return buffer.get(WORD, at + GENERATION_AT);
    }

    /** What is wrong with the stamp, whatever its generation, or null. */
    @Nullable
    String fault(long at, long address) {
        long stampedAddress = buffer.get(WORD, at + ADDRESS_AT);
        long word = seed(stampedAddress, generation(at));
        long damage = (buffer.get(WORD, at) ^ MARK) | (buffer.get(WORD, at + blockSize - Long.BYTES) ^ MARK);
        for (int i = BODY_AT; i < blockSize - Long.BYTES; i += Long.BYTES) {
            damage |= buffer.get(WORD, at + i) ^ word;
            word += STEP;
        }
        if (damage != 0) {
            return "it is torn or corrupt";
        }
        return stampedAddress == address ? null : "it holds the data of block " + stampedAddress;
    }

    private static long seed(long address, long generation) {
        return (address * STEP + generation) * 0xBF58476D1CE4E5B9L;
    }
}
