package dev.verbena.soft.sim;

import java.nio.ByteBuffer;

/** The buffers of two TCP sockets, as one ring of a fixed size. */
final class SocketBuffer implements PipeBuffer {
    private final byte[] ring;
    private long written;
    private long read;

    SocketBuffer(int capacity) {
        ring = new byte[capacity];
    }

    @Override
    public int segmentBytes() {
        return 65_483;
    }

    @Override
    public boolean isWritable() {
        return written - read < ring.length;
    }

    @Override
    public boolean isReadable() {
        return read < written;
    }

    @Override
    public long write(ByteBuffer[] from) {
        long start = written;
        for (ByteBuffer buffer : from) {
            while (buffer.hasRemaining() && isWritable()) {
                int count = span(written, read + ring.length, buffer);
                buffer.get(ring, index(written), count);
                written += count;
            }
        }
        return written - start;
    }

    @Override
    public int read(ByteBuffer into) {
        int start = into.position();
        while (into.hasRemaining() && isReadable()) {
            int count = span(read, written, into);
            into.put(ring, index(read), count);
            read += count;
        }
        return into.position() - start;
    }

    @Override
    public void flipBit(long offset, int bit) {
        ring[index(offset)] ^= (byte) (1 << bit);
    }

    private int span(long from, long to, ByteBuffer buffer) {
        return (int) Math.min(to - from, Math.min(buffer.remaining(), ring.length - index(from)));
    }

    private int index(long offset) {
        return (int) (offset % ring.length);
    }
}
