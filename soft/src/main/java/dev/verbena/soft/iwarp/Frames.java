package dev.verbena.soft.iwarp;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Native memory for frames, with views of it for headers, for copies, and for system calls and checksums. */
final class Frames {
    private static final int CACHE_LINE_BYTES = 64;

    private final Arena arena = Arena.ofShared();

    /** For absolute access only. */
    final ByteBuffer bytes;

    final MemorySegment memory;
    private final ByteBuffer window;

    Frames(int capacity) {
        bytes = arena.allocate(capacity, CACHE_LINE_BYTES).asByteBuffer();
        memory = MemorySegment.ofBuffer(bytes);
        window = bytes.duplicate();
    }

    int capacity() {
        return bytes.capacity();
    }

    /** A view that holds until the next call on this object. */
    ByteBuffer window(int from, int to) {
        return window.limit(to).position(from);
    }

    void free() {
        arena.close();
    }
}
