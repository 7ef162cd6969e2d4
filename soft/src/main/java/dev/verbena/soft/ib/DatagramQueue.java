package dev.verbena.soft.ib;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.net.DatagramBatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Messages that wait in memory until they are due, in the order that they came. */
final class DatagramQueue {
    private static final int BYTES = 4 << 20;
    private static final int MESSAGES = 1 << 13;

    private final MemorySegment memory;
    private final int[] offsets = new int[MESSAGES];
    private final int[] lengths = new int[MESSAGES];
    private final int[] segmentSizes = new int[MESSAGES];
    private final long[] dueTimes = new long[MESSAGES];
    private final @Nullable InetSocketAddress[] peers = new InetSocketAddress[MESSAGES];

    private int head;
    private int size;
    /** Where the newest message ends. */
    private int end;

    DatagramQueue(Arena arena) {
        memory = arena.allocate(BYTES, DatagramBatch.HEADROOM);
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** When the oldest message is due. */
    long nextDue() {
        return size == 0 ? Long.MAX_VALUE : dueTimes[head];
    }

    /** Copies part of a batch's buffer as a message, and returns false if there is no room. */
    boolean add(InetSocketAddress peer, DatagramBatch from, int offset, int length, int segmentSize, long due) {
        int at = placeFor(length);
        if (at < 0) {
            return false;
        }
        MemorySegment.copy(from.memory(), offset, memory, at, length);
        int slot = (head + size++) % MESSAGES;
        peers[slot] = peer;
        offsets[slot] = at;
        lengths[slot] = length;
        segmentSizes[slot] = segmentSize;
        dueTimes[slot] = due;
        end = at + length;
        return true;
    }

    /** An empty queue starts again at the front, which keeps it in the cache. */
    private int placeFor(int length) {
        if (size == 0) {
            head = 0;
            return 0;
        }
        int start = offsets[head];
        if (size == MESSAGES) {
            return -1;
        }
        if (end < start) {
            return end + length < start ? end : -1;
        }
        if (end + length <= BYTES) {
            return end;
        }
        return length < start ? 0 : -1;
    }

    /** Moves the oldest message to the batch's next slot, or as many of its datagrams as fit there. */
    void moveTo(DatagramBatch into) {
        int segmentSize = segmentSizes[head];
        int room = into.slotBytes();
        int length = lengths[head] <= room ? lengths[head] : room - room % segmentSize;
        int at = into.slotOffset(into.size());
        MemorySegment.copy(memory, offsets[head], into.memory(), at, length);
        into.add(requireNonNull(peers[head]), at, length, segmentSize);
        offsets[head] += length;
        lengths[head] -= length;
        if (lengths[head] == 0) {
            head = (head + 1) % MESSAGES;
            size--;
        }
    }
}
