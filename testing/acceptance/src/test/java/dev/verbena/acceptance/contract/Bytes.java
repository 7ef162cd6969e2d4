package dev.verbena.acceptance.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.verbs.MemoryRegion;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded test data, and copies of memory to compare it with. */
final class Bytes {
    private Bytes() {}

    static byte[] random(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    static MemoryRegion fill(MemoryRegion region, long seed) {
        put(region, 0, random(seed, (int) region.length()));
        return region;
    }

    static void put(MemoryRegion region, long offset, byte[] bytes) {
        MemorySegment.copy(bytes, 0, region.memory(), JAVA_BYTE, offset, bytes.length);
    }

    static byte[] of(MemoryRegion region) {
        return region.memory().toArray(JAVA_BYTE);
    }

    static byte[] of(MemoryRegion region, long offset, long length) {
        return region.memory().asSlice(offset, length).toArray(JAVA_BYTE);
    }

    /** What memory of this size holds if it began as zeros, and only these bytes were put at the offset. */
    static byte[] amidZeros(long size, int offset, byte[] bytes) {
        byte[] whole = new byte[(int) size];
        System.arraycopy(bytes, 0, whole, offset, bytes.length);
        return whole;
    }

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        Stream.of(parts).forEach(whole::writeBytes);
        return whole.toByteArray();
    }
}
