package dev.verbena.soft.roce.port;

import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;

/**
 * Packets that other groups have read for a worker. They are copied into that worker's arena, since the reader's device
 * may close first. Any thread may use it.
 */
final class HandoffQueue {
    private static final int LEAST_CAPACITY = 512;

    /** About what Linux charges a socket for a packet, as in {@link PathWindow}. */
    private static final int CHARGED_BYTES = 2048;

    private final ProgressLock lock = new ProgressLock();
    private final ArrayDeque<RocePacket> full = new ArrayDeque<>();
    private final ArrayDeque<RocePacket> spare = new ArrayDeque<>();
    private final Arena arena;
    private final int capacity;
    private volatile boolean holdsAny;
    private boolean closed;

    /**
     * A peer's window grows with the socket's buffer, and another group may move all that the socket holds in here
     * before the owner runs. So the capacity grows with that buffer too.
     */
    HandoffQueue(Arena arena, int receiveBufferBytes) {
        this.arena = arena;
        capacity = Math.max(LEAST_CAPACITY, receiveBufferBytes / CHARGED_BYTES);
    }

    boolean holdsAny() {
        return holdsAny;
    }

    /** What became of a packet. The owner must be woken for the first, and then goes on until none is left. */
    enum Outcome {
        FIRST,
        BEHIND_OTHERS,
        NO_ROOM
    }

    /** Keeps a copy of a packet, if there is room. */
    Outcome put(RocePacket packet) {
        try (var _ = lock.hold()) {
            if (closed || full.size() == capacity) {
                return Outcome.NO_ROOM;
            }
            RocePacket copy = spare.isEmpty() ? new RocePacket(arena) : spare.removeLast();
            copy.copyFrom(packet);
            full.addLast(copy);
            holdsAny = true;
            return full.size() == 1 ? Outcome.FIRST : Outcome.BEHIND_OTHERS;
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

    /**
     * Exchanges an empty buffer for the oldest packet. Only the owning worker calls it, and only if {@link #holdsAny}.
     */
    RocePacket take(RocePacket empty) {
        try (var _ = lock.hold()) {
            RocePacket oldest = full.removeFirst();
            spare.addLast(empty);
            holdsAny = !full.isEmpty();
            return oldest;
        }
    }
}
