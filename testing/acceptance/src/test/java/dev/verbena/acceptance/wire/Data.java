package dev.verbena.acceptance.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;

/** Seeded bytes that both processes can make, and comparisons that are quick in an emulated guest. */
final class Data {
    /** Many frames or packets, and no multiple of their size. */
    static final int LARGE = 300_001;

    private static final int SEEDS = 64;
    private static final byte[] POOL = new byte[2 * LARGE];

    static {
        new Random(1).nextBytes(POOL);
    }

    private Data() {}

    static byte[] of(int seed, int length) {
        int start = seed % SEEDS * 1009;
        return Arrays.copyOfRange(POOL, start, start + length);
    }

    static void put(MemoryRegion region, long offset, byte[] bytes) {
        MemorySegment.copy(bytes, 0, region.memory(), JAVA_BYTE, offset, bytes.length);
    }

    /** Asserts that the region holds these bytes at the offset, and zeros everywhere else. */
    static void assertOnly(MemoryRegion region, int offset, byte[] bytes) {
        byte[] whole = new byte[(int) region.length()];
        System.arraycopy(bytes, 0, whole, offset, bytes.length);
        assertHolds(region.memory(), whole);
    }

    static void assertZeros(MemorySegment memory) {
        assertHolds(memory, new byte[(int) memory.byteSize()]);
    }

    static void assertHolds(MemorySegment memory, byte[] expected) {
        assertThat(Arrays.mismatch(memory.toArray(JAVA_BYTE), expected))
                .as("the first wrong byte of %d", expected.length)
                .isEqualTo(-1);
    }
}
