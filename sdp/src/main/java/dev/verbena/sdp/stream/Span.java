package dev.verbena.sdp.stream;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.support.ClosedResourceException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The part of a caller's array or buffer that a read or write has yet to fill or take. Reused, call after call. */
final class Span {
    private static final byte[] NO_ARRAY = {};

    private byte[] array = NO_ARRAY;
    private @Nullable ByteBuffer buffer;
    private @Nullable MemoryRegion region;
    private long regionShift;
    private int start;
    private int position;
    private int end;

    void cover(byte[] array, int offset, int length) {
        this.array = array;
        start = offset;
        position = offset;
        end = offset + length;
    }

    /** @param region one that holds the whole buffer, if there is one */
    void cover(ByteBuffer buffer, @Nullable MemoryRegion region) {
        cover(NO_ARRAY, buffer.position(), buffer.remaining());
        this.buffer = buffer;
        this.region = region;
        if (region != null) {
            regionShift =
                    MemorySegment.ofBuffer(buffer).address() - region.memory().address() - position;
        }
    }

    /** Lets go of the caller's memory, and moves a buffer's position past what was done. */
    void finish() {
        if (buffer != null) {
            buffer.position(position);
        }
        array = NO_ARRAY;
        buffer = null;
        region = null;
    }

    int remaining() {
        return end - position;
    }

    int done() {
        return position - start;
    }

    boolean isRegistered() {
        return region != null;
    }

    MemoryRegion region() {
        return requireNonNull(region);
    }

    long regionOffset() {
        return regionShift + position;
    }

    void skip(int count) {
        position += count;
    }

    void moveTo(ByteBuffer target, int at, int count) {
        if (buffer == null) {
            target.put(at, array, position, count);
        } else {
            copy(buffer, position, target, at, count);
        }
        position += count;
    }

    void fillFrom(ByteBuffer source, int at, int count) {
        if (buffer == null) {
            source.get(at, array, position, count);
        } else {
            copy(source, at, buffer, position, count);
        }
        position += count;
    }

    /** The program can close its buffer's arena at any moment, and that is no bug of ours. */
    private void copy(ByteBuffer from, int fromIndex, ByteBuffer to, int toIndex, int count) {
        try {
            to.put(toIndex, from, fromIndex, count);
        } catch (IllegalStateException e) {
            boolean callersIsAlive =
                    MemorySegment.ofBuffer(requireNonNull(buffer)).scope().isAlive();
            throw callersIsAlive ? e : new ClosedResourceException("The arena of the caller's buffer is closed");
        }
    }
}
