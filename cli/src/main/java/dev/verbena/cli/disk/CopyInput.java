package dev.verbena.cli.disk;

import dev.verbena.cli.process.StandardStreams;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.OptionalLong;

/** The file or pipe that {@code disk write} reads. */
public final class CopyInput implements Closeable {
    private final String name;
    private final FileChannel channel;
    private final OptionalLong size;

    private CopyInput(String name, FileChannel channel, OptionalLong size) {
        this.name = name;
        this.channel = channel;
        this.size = size;
    }

    public static CopyInput standardInput() throws IOException {
        return new CopyInput("standard input", StandardStreams.input(), OptionalLong.empty());
    }

    public static CopyInput open(Path file) throws IOException {
        BasicFileAttributes kind = Files.readAttributes(file, BasicFileAttributes.class);
        if (kind.isDirectory()) {
            throw new FileSystemException(file.toString(), null, "is a directory");
        }
        // A file under /proc has a size of 0 whatever it holds.
        boolean sized = kind.isRegularFile() && kind.size() > 0;
        return new CopyInput(
                file.toString(), FileChannel.open(file), sized ? OptionalLong.of(kind.size()) : OptionalLong.empty());
    }

    public String name() {
        return name;
    }

    /** Unknown for a pipe or a device. */
    public OptionalLong size() {
        return size;
    }

    /** Returns how many bytes it read. That is fewer than the buffer holds only at the end of the input. */
    long fill(MemorySegment into) throws IOException, InterruptedException {
        ByteBuffer buffer = into.asByteBuffer();
        try {
            boolean ended = false;
            while (buffer.hasRemaining() && !ended) {
                ended = channel.read(buffer) < 0;
            }
            return buffer.position();
        } catch (ClosedByInterruptException e) {
            throw new InterruptedException();
        } catch (IOException e) {
            throw new IOException(name + " could not be read: " + e.getMessage(), e);
        }
    }

    /** Whether more data follows. It reads one byte, which is then lost. */
    public boolean hasMore() throws IOException, InterruptedException {
        return fill(MemorySegment.ofArray(new byte[1])) > 0;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
