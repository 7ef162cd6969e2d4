package dev.verbena.soft.iwarp.rdmap;

import java.util.Arrays;

/** The Reads in flight in one direction, oldest first. */
final class ReadQueue {
    private final ReadRequest[] ring;
    private final int depth;
    private int head;
    private int size;

    ReadQueue(int depth) {
        this.depth = depth;
        // A Read that says "ready to receive" is allowed even at a depth of 0 (RFC 6581 §9.1).
        ring = new ReadRequest[Math.max(1, depth)];
        Arrays.setAll(ring, _ -> new ReadRequest());
    }

    int depth() {
        return depth;
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean isFull() {
        return size >= depth;
    }

    /** Returns the new entry, for the caller to fill. */
    ReadRequest add() {
        return ring[(head + size++) % ring.length];
    }

    ReadRequest oldest() {
        return ring[head];
    }

    void removeOldest() {
        head = (head + 1) % ring.length;
        size--;
    }
}
