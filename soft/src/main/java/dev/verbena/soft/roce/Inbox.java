package dev.verbena.soft.roce;

import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;

/**
 * Packets that other groups have read for a station. They are copied into the station's own arena, since the reader's
 * device may close first. Any thread may use it.
 */
final class Inbox {
    static final int CAPACITY = 512;

    private final ProgressLock lock = new ProgressLock();
    private final ArrayDeque<Packet> full = new ArrayDeque<>();
    private final ArrayDeque<Packet> spare = new ArrayDeque<>();
    private final Arena arena;
    private volatile boolean holdsAny;
    private boolean closed;

    Inbox(Arena arena) {
        this.arena = arena;
    }

    boolean holdsAny() {
        return holdsAny;
    }

    /** Keeps a copy of a packet, and returns false if there is no room. */
    boolean put(Packet packet) {
        try (var _ = lock.hold()) {
            if (closed || full.size() == CAPACITY) {
                return false;
            }
            Packet copy = spare.isEmpty() ? new Packet(arena) : spare.removeLast();
            copy.copyFrom(packet);
            full.addLast(copy);
            holdsAny = true;
            return true;
        }
    }

    /** Once this returns, no other group touches the arena. */
    void close() {
        try (var _ = lock.hold()) {
            closed = true;
            full.clear();
            holdsAny = false;
        }
    }

    /** Gives the oldest packet for an empty buffer. Only the station takes, and only while there are any. */
    Packet take(Packet empty) {
        try (var _ = lock.hold()) {
            Packet oldest = full.removeFirst();
            spare.addLast(empty);
            holdsAny = !full.isEmpty();
            return oldest;
        }
    }
}
