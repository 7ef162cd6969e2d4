package dev.verbena.soft.iwarp.ddp;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Native memory for frames, with views of it for headers, for copies, and for system calls and checksums. */
public final class FrameBuffer {
    private static final int CACHE_LINE_BYTES = 64;

    private final Arena arena = Arena.ofShared();

    /** For absolute access only. */
    final ByteBuffer bytes;

    final MemorySegment memory;
    private final ByteBuffer window;

    FrameBuffer(int capacity) {
        bytes = arena.allocate(capacity, CACHE_LINE_BYTES).asByteBuffer();
        memory = MemorySegment.ofBuffer(bytes);
        window = bytes.duplicate();
    }

    public int capacity() {
        return bytes.capacity();
    }

    /** A view that holds until the next call on this object. */
    public ByteBuffer window(int from, int to) {
        return window.limit(to).position(from);
    }

    void free() {
        arena.close();
    }
}
