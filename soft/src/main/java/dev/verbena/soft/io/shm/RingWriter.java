package dev.verbena.soft.io.shm;

import dev.verbena.soft.net.NetworkException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The writing end of a {@link Ring}. The data area starts as one page, and grows when the traffic fills it. The reader
 * need not know its size, since each record says where it lies.
 */
final class RingWriter {
    /** After the data area could not grow, it is found full this many times before the next try. */
    private static final int GROWTH_BACK_OFF = 4096;

    /** Backs a range of the mapping with memory. */
    interface Backing {
        /** Returns false if there is none to spare. */
        boolean allocate(int offset, int length);
    }

    private final Ring ring;
    private final Backing backing;
    private final Runnable doorbell;

    /** Positions in the data area never wrap. This is where {@link #head} was as each slot's record began. */
    private final long[] starts = new long[Ring.SLOTS];

    private long head;
    private int capacity = Ring.PAGE;
    private int growthBackOff;
    private long record;
    private long consumed;

    RingWriter(Ring ring, Backing backing, Runnable doorbell) {
        this.ring = ring;
        this.backing = backing;
        this.doorbell = doorbell;
    }

    /** Whether the reader has given anything back since the last write, or there was room left then. */
    boolean isWritable() {
        return ring.consumed() != consumed || room() > 0;
    }

    /** Copies in as much of the first {@code count} buffers as there is room for, and returns how many bytes that was. */
    long write(ByteBuffer[] from, int count) throws NetworkException {
        long total = 0;
        for (int index = 0; index < count; index++) {
            total += from[index].remaining();
        }
        long left = total;
        int source = 0;
        for (int length; left > 0 && (length = reserve(left)) > 0; left -= length) {
            source = putRecord(from, source, length);
            // A reader that sleeps is woken after the first record, so that the two copies overlap.
            if (ring.takeArmed(Ring.Event.DATA)) {
                doorbell.run();
            }
        }
        return total - left;
    }

    /** The length of the next record, or 0 if the ring is full. */
    private int reserve(long left) throws NetworkException {
        int wanted = (int) Math.min(left, Ring.MAX_RECORD);
        if (wanted <= Ring.MAX_INLINE ? freeSlots() == 0 : room() < wanted) {
            readConsumed();
            if (wanted > Ring.MAX_INLINE && freeSlots() > 0 && room() < wanted) {
                grow(left);
            }
        }
        if (wanted <= Ring.MAX_INLINE) {
            return freeSlots() > 0 ? wanted : 0;
        }
        return Math.min(Math.min(wanted, room()), capacity - offset());
    }

    private long freeSlots() {
        return Ring.SLOTS - (record - consumed);
    }

    /** The free bytes of the data area, or 0 if there is no slot to name them. */
    private int room() {
        long tail = consumed == record ? head : starts[(int) consumed & (Ring.SLOTS - 1)];
        return freeSlots() == 0 ? 0 : capacity - (int) (head - tail);
    }

    private int offset() {
        return (int) head & (capacity - 1);
    }

    private void readConsumed() throws NetworkException {
        long said = ring.consumed();
        if (said < consumed || said > record) {
            throw ShmErrors.corruptRing("The peer claims to have read " + said + " records, of " + record + ".");
        }
        consumed = said;
    }

    private void grow(long left) {
        if (capacity == Ring.MAX_DATA || growthBackOff-- > 0) {
            return;
        }
        int larger = Math.clamp(2 * Long.highestOneBit(left - 1), 2 * capacity, Ring.MAX_DATA);
        if (!backing.allocate(ring.data() + capacity, larger - capacity)) {
            growthBackOff = GROWTH_BACK_OFF;
            return;
        }
        // The records in flight may wrap around the old area, so all of it counts as used until they have been read.
        Arrays.fill(starts, 0);
        head = capacity;
        capacity = larger;
        growthBackOff = 0;
    }

    /** Returns the index of the buffer at which the next record begins. */
    private int putRecord(ByteBuffer[] from, int first, int length) {
        boolean inline = length <= Ring.MAX_INLINE;
        int offset = offset();
        int at = inline ? ring.inlineData(record) : ring.data() + offset;
        int source = first;
        for (int end = at + length; ; source++) {
            ByteBuffer piece = from[source];
            int position = piece.position();
            int count = Math.min(end - at, piece.limit() - position);
            ring.bytes.put(at, piece, position, count);
            piece.position(position + count);
            at += count;
            if (at == end) {
                break;
            }
        }
        starts[(int) record & (Ring.SLOTS - 1)] = head;
        head += inline ? 0 : (length + Ring.LINE - 1) & -Ring.LINE;
        ring.publish(record++, length, offset);
        return source;
    }
}
