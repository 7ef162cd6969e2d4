package dev.verbena.srp.scsi;

import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.block.BlockOptions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Semaphore;

/** A logical unit: a device, its shape as first seen, and the lock that makes COMPARE AND WRITE atomic. */
final class Unit {
    /** The most work that a command on a device in memory does on the network's thread, or under the lock, at a time. */
    static final int QUICK_BYTES = 1 << 20;

    private static final int EVERYONE = Integer.MAX_VALUE;

    private final int index;
    private final BlockDevice device;
    private final int blockSize;
    private final long blockCount;
    private final String serial;
    private final boolean readOnly;
    private final boolean mayBlock;

    /** A fair read-write lock that allocates nothing for its readers: they take one permit, and the writer all. */
    private final Semaphore access = new Semaphore(EVERYONE, true);

    Unit(int index, int number, BlockDevice device) {
        this.index = index;
        this.device = device;
        blockSize = device.blockSize();
        blockCount = device.blockCount();
        serial = device.serial();
        readOnly = device.isReadOnly();
        mayBlock = device.mayBlock();
        if (Integer.bitCount(blockSize) != 1 || blockSize < 512 || blockSize > 4096) {
            throw new IllegalArgumentException(
                    "LUN " + number + ": the block size must be a power of two from 512 to 4096, not " + blockSize);
        }
        if (blockCount < 1 || blockCount > Long.MAX_VALUE / blockSize) {
            throw new IllegalArgumentException("LUN " + number + ": a disk cannot have " + blockCount + " blocks");
        }
        try {
            var _ = BlockOptions.defaults().withSerial(serial);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("LUN " + number + ": " + e.getMessage(), e);
        }
    }

    int index() {
        return index;
    }

    int blockSize() {
        return blockSize;
    }

    long blockCount() {
        return blockCount;
    }

    String serial() {
        return serial;
    }

    boolean isReadOnly() {
        return readOnly;
    }

    boolean mayBlock() {
        return mayBlock;
    }

    int maxTransferBlocks() {
        return Task.MAX_TRANSFER / blockSize;
    }

    void checkRange(long address, long blocks) throws CheckCondition {
        if (address < 0 || blocks > blockCount - address) {
            throw new CheckCondition(Sense.OUT_OF_RANGE);
        }
    }

    void checkWritable() throws CheckCondition {
        if (readOnly) {
            throw new CheckCondition(Sense.WRITE_PROTECTED);
        }
    }

    void read(long offset, MemorySegment into) throws IOException {
        access.acquireUninterruptibly();
        try {
            device.read(offset, into);
        } finally {
            access.release();
        }
    }

    /** Gives way to a COMPARE AND WRITE that has the lock or waits for it. */
    boolean tryRead(long offset, MemorySegment into) {
        if (access.hasQueuedThreads() || !access.tryAcquire()) {
            return false;
        }
        try {
            return device.tryRead(offset, into);
        } finally {
            access.release();
        }
    }

    void write(long offset, MemorySegment from) throws IOException {
        access.acquireUninterruptibly();
        try {
            device.write(offset, from);
        } finally {
            access.release();
        }
    }

    /** Goes in steps, between which the task can be aborted and the lock can change hands. */
    void unmap(long offset, long length, Task task) throws IOException, CheckCondition {
        long step = mayBlock ? 32L * QUICK_BYTES : QUICK_BYTES;
        for (long done = 0; done < length; done += step) {
            task.stopIfAborted();
            access.acquireUninterruptibly();
            try {
                device.unmap(offset + done, Math.min(step, length - done));
            } finally {
                access.release();
            }
        }
    }

    void flush() throws IOException {
        device.flush();
    }

    /** Writes {@code replacement} if the blocks hold {@code expected}. Else returns the offset at which they differ. */
    long compareAndWrite(long offset, MemorySegment expected, MemorySegment replacement, MemorySegment scratch)
            throws IOException {
        access.acquireUninterruptibly(EVERYONE);
        try {
            device.read(offset, scratch);
            long difference = scratch.mismatch(expected);
            if (difference < 0) {
                device.write(offset, replacement);
            }
            return difference;
        } finally {
            access.release(EVERYONE);
        }
    }
}
