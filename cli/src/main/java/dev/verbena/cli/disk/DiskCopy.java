package dev.verbena.cli.disk;

import dev.verbena.cli.output.Amounts;
import dev.verbena.cli.output.ProgressBar;
import dev.verbena.cli.output.Text;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Copies between a range of a disk and a stream. The range need not begin or end with a block. */
public final class DiskCopy {
    private final Extent extent;
    private final ProgressBar bar;
    private final long began = System.nanoTime();
    private long copied;

    public DiskCopy(Extent extent, ProgressBar bar) {
        this.extent = extent;
        this.bar = bar;
    }

    public void fromDisk(CopyOutput sink) throws IOException {
        long start = extent.blockStart(extent.offset());
        long end = extent.blockEnd(extent.end());
        try (CopyBuffers chunks = new CopyBuffers(extent.disk())) {
            long count = Math.ceilDiv(end - start, chunks.size());
            long asked = 0;
            for (long number = 0; number < count; number++) {
                for (; asked < Math.min(count, number + CopyBuffers.COUNT); asked++) {
                    long at = start + asked * chunks.size();
                    chunks.read(asked, at, Math.min(chunks.size(), end - at));
                }
                long skip = number == 0 ? extent.offset() - start : 0;
                long bytes = Math.min(chunks.size() - skip, extent.length() - copied);
                sink.write(chunks.take(number).asSlice(skip, bytes));
                advance(bytes, extent.length());
            }
            sink.finish();
        } catch (IOException | InterruptedException e) {
            throw incomplete(e);
        }
    }

    /** Copies until the source or the range ends, and flushes. */
    public void toDisk(CopyInput source) throws IOException {
        long total = source.size().isPresent() ? extent.length() : 0;
        try (CopyBuffers chunks = new CopyBuffers(extent.disk())) {
            boolean more = true;
            for (long number = 0; more && copied < extent.length(); number++) {
                long position = extent.offset() + copied;
                long start = extent.blockStart(position);
                long head = position - start;
                long wanted = Math.min(chunks.size() - head, extent.length() - copied);
                MemorySegment chunk = chunks.take(number);
                long bytes = source.fill(chunk.asSlice(head, wanted));
                if (bytes > 0) {
                    long length = extent.blockEnd(position + bytes) - start;
                    keep(chunk.asSlice(0, head), start);
                    keep(chunk.asSlice(head + bytes, length - head - bytes), position + bytes);
                    chunks.write(number, start, length);
                    advance(bytes, total);
                }
                more = bytes == wanted;
            }
            chunks.awaitAll();
            extent.disk().flush();
        } catch (IOException | InterruptedException e) {
            throw incomplete(e);
        }
    }

    private static IOException incomplete(Exception cause) {
        return new IOException(Text.describe(cause) + "\n  The copy is incomplete.", cause);
    }

    /** Fills the part of a block that the source does not cover with what the disk has there. */
    private void keep(MemorySegment part, long position) throws IOException {
        if (part.byteSize() > 0) {
            MemorySegment block = MemorySegment.ofArray(new byte[extent.disk().blockSize()]);
            long start = extent.blockStart(position);
            extent.disk().read(start, block);
            part.copyFrom(block.asSlice(position - start, part.byteSize()));
        }
    }

    private void advance(long bytes, long total) {
        copied += bytes;
        if (bar.isDue(System.nanoTime())) {
            bar.draw(copied, total, Amounts.bytes(copied) + ", " + rate());
        }
    }

    public long copied() {
        return copied;
    }

    public double seconds() {
        return (System.nanoTime() - began) / 1e9;
    }

    public String rate() {
        return Amounts.bytes((long) (copied / seconds())) + "/s";
    }
}
