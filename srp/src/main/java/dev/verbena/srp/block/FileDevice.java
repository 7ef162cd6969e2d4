package dev.verbena.srp.block;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** A disk in a raw image. */
final class FileDevice extends AbstractBlockDevice {
    private final Path path;
    private final LockedFile file;
    private final LinuxFile linuxFile;
    private final Flusher flusher;

    private FileDevice(Path path, LockedFile file, long bytes, BlockOptions options, String serial) {
        super(bytes, options, serial);
        this.path = path;
        this.file = file;
        this.linuxFile = LinuxFile.open(path, file, options.isReadOnly());
        this.flusher = new Flusher(file::force);
    }

    /** Creates nothing if {@code bytesIfNew} is 0. */
    static FileDevice open(Path path, long bytesIfNew, BlockOptions options) throws IOException {
        boolean isNew = Files.notExists(path, LinkOption.NOFOLLOW_LINKS);
        LockedFile file = LockedFile.open(path, options.isReadOnly(), bytesIfNew > 0);
        try {
            if (bytesIfNew > 0 && file.size() == 0) {
                grow(path, file, bytesIfNew);
            }
            long bytes = file.size();
            if (bytes < options.blockSize()) {
                throw new FileSystemException(
                        path.toString(),
                        null,
                        "its " + bytes + " bytes are less than one block of " + options.blockSize());
            }
            String serial = options.serial();
            if (serial == null) {
                serial = Serials.of(path);
                file.requireAt(path);
            }
            return new FileDevice(path, file, bytes, options, serial);
        } catch (IOException | RuntimeException e) {
            try (file) {
                if (isNew && file.size() == 0 && file.isAt(path)) {
                    Files.deleteIfExists(path);
                }
            }
            throw e;
        }
    }

    private static void grow(Path path, LockedFile file, long bytes) throws IOException {
        try {
            file.write(bytes - 1, ByteBuffer.allocate(1));
            file.force();
        } catch (IOException e) {
            throw new FileSystemException(
                    path.toString(), null, "cannot grow to " + bytes + " bytes: " + e.getMessage());
        }
        // Flush the directory too, or a power cut could lose the new file with its flushed blocks.
        try (var directory =
                AsynchronousFileChannel.open(requireNonNull(path.toRealPath().getParent()))) {
            directory.force(true);
        } catch (IOException e) {
            System.getLogger(FileDevice.class.getName()).log(System.Logger.Level.DEBUG, "cannot flush a directory", e);
        }
    }

    @Override
    public void read(long offset, MemorySegment into) throws IOException {
        checkRange(offset, into.byteSize());
        if (!linuxFile.read(offset, into)) {
            file.read(offset, into.asByteBuffer());
        }
    }

    @Override
    public boolean tryRead(long offset, MemorySegment into) {
        checkRange(offset, into.byteSize());
        return linuxFile.readCached(offset, into);
    }

    @Override
    public void write(long offset, MemorySegment from) throws IOException {
        checkChange(offset, from.byteSize());
        if (!linuxFile.write(offset, from)) {
            file.write(offset, from.asByteBuffer());
        }
    }

    @Override
    public void flush() throws IOException {
        if (!isReadOnly()) {
            flusher.flush();
        }
    }

    @Override
    public void unmap(long offset, long length) throws IOException {
        checkChange(offset, length);
        if (!linuxFile.punch(offset, length)) {
            ZeroFill.write(this, offset, length);
        }
    }

    @Override
    public void close() throws IOException {
        try (linuxFile) {
            file.close();
        }
    }

    @Override
    public String toString() {
        return path.toString();
    }
}
