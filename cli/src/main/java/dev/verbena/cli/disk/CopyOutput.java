package dev.verbena.cli.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.verbena.cli.process.StandardStreams;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file or pipe that {@code disk read} writes. In a regular file, runs of zeros become holes. */
public final class CopyOutput implements Closeable {
    private static final MemorySegment ZEROS = MemorySegment.ofArray(new byte[64 << 10]);

    private final String name;
    private final FileChannel channel;
    private final boolean regular;

    private CopyOutput(String name, FileChannel channel, boolean regular) {
        this.name = name;
        this.channel = channel;
        this.regular = regular;
    }

    public static CopyOutput standardOutput() throws IOException {
        return new CopyOutput("standard output", StandardStreams.output(), false);
    }

    /** Empties the file, unless it is locked: it may be the very image that is being read. */
    public static CopyOutput open(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, CREATE, WRITE);
        try {
            boolean regular = Files.isRegularFile(file);
            if (regular) {
                if (channel.tryLock() == null) {
                    throw new IOException(
                            file + " is locked by another process, such as a target, so it is left as it is");
                }
                channel.truncate(0);
            }
            return new CopyOutput(file.toString(), channel, regular);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    void write(MemorySegment data) throws IOException, InterruptedException {
        try {
            for (long at = 0; at < data.byteSize(); at += ZEROS.byteSize()) {
                MemorySegment piece = data.asSlice(at, Math.min(ZEROS.byteSize(), data.byteSize() - at));
                if (regular && piece.mismatch(ZEROS) < 0) {
                    channel.position(channel.position() + piece.byteSize());
                } else {
                    for (ByteBuffer buffer = piece.asByteBuffer(); buffer.hasRemaining(); ) {
                        channel.write(buffer);
                    }
                }
            }
        } catch (ClosedByInterruptException e) {
            throw new InterruptedException();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Gives a file that ends in a hole its length, and flushes it. */
    void finish() throws IOException {
        try {
            if (regular) {
                if (channel.size() < channel.position()) {
                    channel.write(ByteBuffer.allocate(1), channel.position() - 1);
                }
                channel.force(false);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private IOException failure(IOException cause) {
        return new IOException(name + " could not be written: " + cause.getMessage(), cause);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
