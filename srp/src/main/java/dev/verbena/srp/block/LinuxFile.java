package dev.verbena.srp.block;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.srp.block.LinuxSyscalls.Functions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.concurrent.locks.StampedLock;

/**
 * A second descriptor of an image, for calls that the JDK lacks or allocates for. Each is only a short cut: whenever it returns false,
 * for whatever reason, the caller does the work in Java.
 */
final class LinuxFile implements AutoCloseable {
    private static final int O_RDWR = 0x2;
    private static final int O_CLOEXEC = 0x80000;
    private static final int O_PATH = 0x200000;
    private static final int PUNCH_HOLE_KEEP_SIZE = 0x2 | 0x1;
    private static final int RWF_NOWAIT = 0x8;

    /** A {@code struct iovec}: an address and a length. */
    private static final ThreadLocal<MemorySegment> VECTOR =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(JAVA_LONG, 2));

    /** Keeps a call from reaching a descriptor that was closed and given to another file. */
    private final StampedLock closing = new StampedLock();

    private int descriptor;

    private LinuxFile(int descriptor) {
        this.descriptor = descriptor;
    }

    /**
     * Opens the locked file and no other, even if the path has come to name another. The path is first opened with
     * O_PATH, since closing such a descriptor drops no POSIX lock that this process has on that other file.
     */
    static LinuxFile open(Path path, LockedFile locked, boolean readOnly) {
        int handle = LinuxSyscalls.isUsable() ? openDescriptor(path.toAbsolutePath(), O_PATH) : -1;
        if (handle < 0) {
            return new LinuxFile(-1);
        }
        try {
            Path pinned = Path.of("/proc/self/fd/" + handle);
            return new LinuxFile(locked.isAt(pinned) ? openDescriptor(pinned, readOnly ? 0 : O_RDWR) : -1);
        } finally {
            LinuxSyscalls.call(Functions.CLOSE, handle);
        }
    }

    private static int openDescriptor(Path file, int flags) {
        Charset names = Charset.forName(System.getProperty("native.encoding"), UTF_8);
        String name = file + "\0";
        if (!names.newEncoder().canEncode(name)) {
            return -1;
        }
        try (Arena arena = Arena.ofConfined()) {
            return LinuxSyscalls.call(
                    Functions.OPEN, arena.allocateFrom(JAVA_BYTE, name.getBytes(names)), O_CLOEXEC | flags);
        }
    }

    /** Zeroes a range, and gives its space back. */
    boolean punch(long offset, long length) {
        long stamp = closing.readLock();
        try {
            return descriptor >= 0
                    && LinuxSyscalls.call(Functions.FALLOCATE, descriptor, PUNCH_HOLE_KEEP_SIZE, offset, length) == 0;
        } finally {
            closing.unlockRead(stamp);
        }
    }

    boolean read(long offset, MemorySegment into) {
        long stamp = closing.readLock();
        try {
            if (descriptor < 0 || Functions.PREAD == null || !into.isNative() || into.isReadOnly()) {
                return false;
            }
            return (long) Functions.PREAD.invokeExact(descriptor, into, into.byteSize(), offset) == into.byteSize();
        } catch (Throwable e) {
            throw LinuxSyscalls.failure(e);
        } finally {
            closing.unlockRead(stamp);
        }
    }

    boolean write(long offset, MemorySegment from) {
        long stamp = closing.readLock();
        try {
            if (descriptor < 0 || Functions.PWRITE == null || !from.isNative()) {
                return false;
            }
            return (long) Functions.PWRITE.invokeExact(descriptor, from, from.byteSize(), offset) == from.byteSize();
        } catch (Throwable e) {
            throw LinuxSyscalls.failure(e);
        } finally {
            closing.unlockRead(stamp);
        }
    }

    /** Reads from the page cache alone. */
    boolean readCached(long offset, MemorySegment into) {
        long stamp = closing.readLock();
        try {
            if (descriptor < 0 || Functions.PREADV2 == null || !into.isNative() || into.isReadOnly()) {
                return false;
            }
            MemorySegment vector = VECTOR.get();
            vector.setAtIndex(JAVA_LONG, 0, into.address());
            vector.setAtIndex(JAVA_LONG, 1, into.byteSize());
            return (long) Functions.PREADV2.invokeExact(descriptor, vector, 1, offset, RWF_NOWAIT, into)
                    == into.byteSize();
        } catch (Throwable e) {
            throw LinuxSyscalls.failure(e);
        } finally {
            closing.unlockRead(stamp);
        }
    }

    @Override
    public void close() {
        long stamp = closing.writeLock();
        try {
            if (descriptor >= 0) {
                LinuxSyscalls.call(Functions.CLOSE, descriptor);
                descriptor = -1;
            }
        } finally {
            closing.unlockWrite(stamp);
        }
    }
}
