package dev.verbena.soft.io.shm;

import dev.verbena.soft.io.nio.ChannelSelector;
import dev.verbena.soft.net.BadCallerException;
import dev.verbena.soft.net.NetworkException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * The file that holds a connection's two rings, and its mapping. The client makes it, and the server removes its name
 * as soon as it has opened it.
 *
 * <p>The file is sparse, and touching a hole raises SIGBUS if the file system is full. So every page is first allocated
 * by writing zeros to it, which fails with an error instead.
 */
final class RingFile {
    private static final byte[] ZEROS = new byte[16 * Ring.PAGE];

    private final PortSpace space;

    /** Unlike a {@link FileChannel}, it is not closed when a thread that writes to it is interrupted. */
    private final RandomAccessFile file;

    private final Arena arena = Arena.ofShared();

    private RingFile(PortSpace space, Path path) throws IOException {
        this.space = space;
        file = new RandomAccessFile(path.toFile(), "rw");
    }

    /** Makes the file, with the pages that a new connection needs. The caller removes it, also if this fails. */
    static RingFile create(PortSpace space, Path path) throws NetworkException {
        RingFile made = null;
        try {
            Files.createFile(path, PosixFilePermissions.asFileAttribute(PortSpace.OWNER_ONLY));
            made = new RingFile(space, path);
            made.file.setLength(Ring.MAPPING_BYTES);
            made.writeZeros(0, Ring.dataOf(0) + Ring.PAGE);
            made.writeZeros(Ring.dataOf(0) + Ring.MAX_DATA, Ring.dataOf(0));
            return made;
        } catch (IOException e) {
            NetworkException failure = ShmErrors.ofDirectory(space, "Making the connection's rings", e);
            if (made != null) {
                made.close();
            }
            throw failure;
        }
    }

    /** Opens the file that a client has made, or throws {@link NoSuchFileException} if the client has removed it. */
    static RingFile open(PortSpace space, Path path) throws IOException {
        space.checkOurs(path);
        RingFile opened = new RingFile(space, path);
        try {
            // The client may have removed the file meanwhile, and another user may have taken its name.
            space.checkOurs(path);
            long length = opened.file.length();
            if (length == 0) {
                // The client removed the file just before it was opened, and opening it made a new one.
                throw new NoSuchFileException(path.toString());
            }
            if (length != Ring.MAPPING_BYTES) {
                throw new BadCallerException(ShmErrors.incompatible(
                        "Its ring file has " + length + " bytes, and ours have " + Ring.MAPPING_BYTES + "."));
            }
            return opened;
        } catch (IOException e) {
            opened.close();
            throw e;
        }
    }

    /** Maps the file until it is closed. */
    ByteBuffer map() throws NetworkException {
        // The channel would close itself if the thread had been interrupted.
        boolean interrupted = Thread.interrupted();
        try {
            return file.getChannel()
                    .map(FileChannel.MapMode.READ_WRITE, 0, Ring.MAPPING_BYTES, arena)
                    .asByteBuffer();
        } catch (IOException e) {
            throw ShmErrors.noMapping(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Allocates more of a data area, unless the file system is too full to spare it. */
    boolean allocate(int offset, int length) {
        try {
            if (!space.canSpare(length)) {
                return false;
            }
            writeZeros(offset, length);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private void writeZeros(int offset, int length) throws IOException {
        file.seek(offset);
        for (int left = length; left > 0; left -= ZEROS.length) {
            file.write(ZEROS, 0, Math.min(left, ZEROS.length));
        }
    }

    void close() {
        arena.close();
        ChannelSelector.closeQuietly(file);
    }
}
