package dev.verbena.examples.disk;

import dev.verbena.srp.block.BlockDevice;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A throwaway, writable view of another device, which it never changes.
 *
 * <p>Written blocks stay on the heap, which must have room for them, and are lost on closing even if they were flushed.
 * The caller remains the owner of the base, so many overlays can share it. Nothing may write to it meanwhile.
 */
public final class OverlayDevice implements BlockDevice {
    private final BlockDevice base;

    // Multipath treats disks with the same serial number as one disk, so the overlay needs its own.
    private final String serial = UUID.randomUUID().toString();

    // Keyed by offset. A block is replaced and never changed, so no concurrent read sees half a write.
    private final Map<Long, byte[]> written = new ConcurrentHashMap<>();

    public OverlayDevice(BlockDevice base) {
        this.base = base;
    }

    /** How many blocks the overlay holds. */
    public int writtenBlocks() {
        return written.size();
    }

    @Override
    public int blockSize() {
        return base.blockSize();
    }

    @Override
    public long blockCount() {
        return base.blockCount();
    }

    @Override
    public String serial() {
        return serial;
    }

    @Override
    public boolean mayBlock() {
        return base.mayBlock(); // The overlay itself only copies memory.
    }

    @Override
    public void read(long offset, MemorySegment into) throws IOException {
        base.read(offset, into); // One long read costs less than one for each block that is not written.
        for (long at = 0; at < into.byteSize(); at += blockSize()) {
            byte[] block = written.get(offset + at);
            if (block != null) {
                into.asSlice(at).copyFrom(MemorySegment.ofArray(block));
            }
        }
    }

    @Override
    public void write(long offset, MemorySegment from) {
        for (long at = 0; at < from.byteSize(); at += blockSize()) {
            // A copy, since the segment is valid only until this returns.
            written.put(offset + at, from.asSlice(at, blockSize()).toArray(ValueLayout.JAVA_BYTE));
        }
    }

    @Override
    public void flush() {
        // There is no stable storage to flush to.
    }

    @Override
    public void close() {
        written.clear();
    }
}
