package dev.verbena.soft.net;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one call to a {@link DatagramPort}, in one buffer. As in Linux's GSO and GRO, a message is a run of
 * datagrams of one peer that lie end to end. All have its segment size, but the last may be shorter.
 */
public class DatagramBatch {
    /** No message lies in so many bytes at the start of the buffer. They are the owner's to use. */
    public static final int HEADROOM = 64;

    private final MemorySegment memory;
    private final ByteBuffer window;
    private final int[] offsets;
    private final int[] lengths;
    private final int[] segmentSizes;
    private final @Nullable InetSocketAddress[] peers;
    private int size;

    protected DatagramBatch(Arena arena, int messages, int bytes) {
        memory = arena.allocate(HEADROOM + bytes, HEADROOM);
        window = memory.asByteBuffer();
        offsets = new int[messages];
        lengths = new int[messages];
        segmentSizes = new int[messages];
        peers = new InetSocketAddress[messages];
    }

    public final MemorySegment memory() {
        return memory;
    }

    /** Part of the buffer, until the next call. */
    public final ByteBuffer window(int offset, int length) {
        return window.limit(offset + length).position(offset);
    }

    /** The most messages that it holds. */
    public final int capacity() {
        return offsets.length;
    }

    /** The room for each message when the batch receives. */
    public final int slotBytes() {
        return (window.capacity() - HEADROOM) / capacity();
    }

    /** Where a received message goes. */
    public final int slotOffset(int message) {
        return HEADROOM + message * slotBytes();
    }

    public final int size() {
        return size;
    }

    public final void clear() {
        size = 0;
    }

    /** Adds a message. That of one datagram has its length as its segment size. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector's barrier.
    public final void add(InetSocketAddress peer, int offset, int length, int segmentSize) {
        if (peers[size] != peer) {
            peers[size] = peer;
        }
        offsets[size] = offset;
        lengths[size] = length;
        segmentSizes[size++] = segmentSize;
    }

    public final InetSocketAddress peer(int message) {
        return requireNonNull(peers[message]);
    }

    public final int offset(int message) {
        return offsets[message];
    }

    public final int length(int message) {
        return lengths[message];
    }

    public final int segmentSize(int message) {
        return segmentSizes[message];
    }

    /** The number of datagrams in a message. */
    public final int segments(int message) {
        return lengths[message] <= segmentSizes[message] ? 1 : Math.ceilDiv(lengths[message], segmentSizes[message]);
    }
}
