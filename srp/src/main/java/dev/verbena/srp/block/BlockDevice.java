package dev.verbena.srp.block;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/**
 * The storage behind a disk. Implement it to serve anything that has blocks.
 *
 * <p>Offsets and lengths count bytes. They are whole blocks, and lie within the device; the memory and
 * file devices refuse any others. Several threads call at once,
 * also for blocks that overlap. A segment may be on or off the heap, and is the device's only until the call returns.
 * Whatever a call throws fails that one command. The block size, count, serial and the two flags must never change.
 */
public interface BlockDevice extends Closeable {
    /** A disk of zeros in native memory, with 512-byte blocks and a random serial. */
    static BlockDevice memory(long bytes) {
        return memory(bytes, BlockOptions.defaults());
    }

    /**
     * A disk of zeros in native memory, all of which it takes at once.
     *
     * @throws IllegalArgumentException unless {@code bytes} is a whole number of blocks, and at least one
     */
    static BlockDevice memory(long bytes, BlockOptions options) {
        return new MemoryDevice(bytes, options);
    }

    /** Opens a raw image for reading and writing, with 512-byte blocks. */
    static BlockDevice open(Path image) throws IOException {
        return open(image, BlockOptions.defaults());
    }

    /**
     * Opens a raw image, and locks it: against every other server, or if read-only against those that write. Bytes past
     * its last whole block are left alone. Unless the options give a serial, it comes from the file's inode and time of
     * birth, so it follows a rename and a copy gets another.
     *
     * <p>On POSIX systems a process loses the lock when it closes any descriptor of the file, so open it no other way.
     *
     * @throws FileSystemException if it is missing, locked, no regular file, or shorter than a block
     */
    static BlockDevice open(Path image, BlockOptions options) throws IOException {
        return FileDevice.open(image, 0, options);
    }

    /**
     * As {@link #open(Path, BlockOptions)}, but an image that is missing or empty first becomes a sparse file of
     * {@code bytes}. Any other keeps its size and contents.
     *
     * @throws IllegalArgumentException unless {@code bytes} is a whole number of blocks, and at least one; or if the
     *     options say read-only
     */
    static BlockDevice openOrCreate(Path image, long bytes, BlockOptions options) throws IOException {
        options.requireWholeBlocks(bytes);
        if (options.isReadOnly()) {
            throw new IllegalArgumentException("a read-only image cannot be created");
        }
        return FileDevice.open(image, bytes, options);
    }

    /**
     * The serial that {@link #open(Path)} gives this image, which tells the file from every other under any name. It
     * does not open the image, so it disturbs no lock.
     */
    static String serialOf(Path image) throws IOException {
        return Serials.of(image);
    }

    /** The bytes in a block: a power of two from 512 to 4096. */
    int blockSize();

    long blockCount();

    /** In bytes. */
    default long size() {
        return blockCount() * blockSize();
    }

    /**
     * What tells this disk from every other: 1 to 64 printable ASCII characters, with no space at either end. Hosts take
     * two disks with one serial for two paths to one disk.
     */
    String serial();

    /** If true, nothing calls {@link #write} or {@link #unmap}. */
    default boolean isReadOnly() {
        return false;
    }

    /**
     * Whether a call can take longer than a copy in memory, as by default it can. If not, a channel's thread makes it,
     * saving a hand-off.
     */
    default boolean mayBlock() {
        return true;
    }

    /** Fills all of {@code into}. */
    void read(long offset, MemorySegment into) throws IOException;

    /**
     * Fills all of {@code into} if that needs no waiting, as from a cache. Otherwise it returns false at once, with
     * anything in the segment, and {@link #read} follows. A channel's thread calls it on a device that may block.
     * By default it returns false, so a device that wraps another must pass it on to have any gain from it.
     */
    default boolean tryRead(long offset, MemorySegment into) {
        return false;
    }

    /** Stores all of {@code from}. Later reads see it; it need not survive a power cut until the next flush. */
    void write(long offset, MemorySegment from) throws IOException;

    /** Returns once every write and unmap that returned before the call is on stable storage. */
    void flush() throws IOException;

    /** Makes a range read as zeros, and may give its space back. By default, writes zeros over what is not zero yet. */
    default void unmap(long offset, long length) throws IOException {
        ZeroFill.write(this, offset, length);
    }
}
