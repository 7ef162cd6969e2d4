package dev.verbena.soft.ib;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.memory.SgeCursor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Copies a long message to or from another process 64 KiB at a time, since a system call for each packet would cost
 * more than the packet. Only the bytes of one message are ever read ahead or held back.
 */
final class BulkCopier {
    private static final int BYTES = 64 * 1024;

    private final MemorySegment readBuffer = Arena.ofAuto().allocate(BYTES, 4096);
    private final MemorySegment writeBuffer = Arena.ofAuto().allocate(BYTES, 4096);

    private @Nullable SgeCursor reader;
    private @Nullable IbMr readRegion;
    /** The offset in the region of the next byte that was read ahead. */
    private long readOffset;

    private int readAt;
    private int readEnd;

    private @Nullable IbMr writeRegion;
    private long writeOffset;
    private int held;

    /** Returns false if the memory is not mapped. Held bytes are of a message that has not ended, so no read is owed them. */
    @SuppressWarnings("ReferenceEquality")
    boolean read(IbMr region, SgeCursor cursor, MemorySegment into, long at, int bytes) {
        long offset = cursor.offset();
        boolean continues =
                cursor == reader && cursor.isWithinMessage() && region == readRegion && offset == readOffset;
        if (!continues || bytes > readEnd - readAt) {
            int ahead = (int) Math.min(BYTES, cursor.contiguous());
            if (cursor == reader) {
                reader = null;
            }
            if (ahead <= bytes) {
                return region.memory().read(region.addr() + offset, into, at, bytes);
            }
            reader = null;
            if (!region.memory().read(region.addr() + offset, readBuffer, 0, ahead)) {
                return false;
            }
            reader = cursor;
            readRegion = region;
            readAt = 0;
            readEnd = ahead;
        }
        MemorySegment.copy(readBuffer, readAt, into, at, bytes);
        readAt += bytes;
        readOffset = offset + bytes;
        return true;
    }

    /** Returns false if the memory is not mapped. With {@code more}, that may show only at a later write. */
    @SuppressWarnings("ReferenceEquality")
    boolean write(IbMr region, long offset, MemorySegment from, long at, int bytes, boolean more) {
        if (held > 0 && (region != writeRegion || offset != writeOffset + held || bytes > BYTES - held)) {
            flush();
        }
        if (region.hasLostWrite()) {
            return false;
        }
        if (held == 0) {
            if (!more) {
                return region.memory().write(region.addr() + offset, from, at, bytes);
            }
            writeRegion = region;
            writeOffset = offset;
        }
        MemorySegment.copy(from, at, writeBuffer, held, bytes);
        held += bytes;
        return more || writeHeld();
    }

    /** Places what is held back. It must come before the program may take any buffer to be its own again. */
    void flush() {
        if (held > 0 && !writeHeld()) {
            requireNonNull(writeRegion).onLostWrite();
        }
    }

    private boolean writeHeld() {
        IbMr region = requireNonNull(writeRegion);
        int bytes = held;
        held = 0;
        return region.memory().write(region.addr() + writeOffset, writeBuffer, 0, bytes);
    }
}
