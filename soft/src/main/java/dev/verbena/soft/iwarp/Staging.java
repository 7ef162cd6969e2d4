package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.ProgressGroup;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the connections of one group share. An idle connection holds no buffer. One whose peer is slow holds one
 * {@link Outgoing}, and one with half a frame holds room for that frame, both under the stall timeout.
 */
final class Staging {
    private static final int INBOX_BYTES = 256 * 1024;

    /** Beyond this many, a connection that is slow to take its frames costs only the room for one. */
    private static final int MAX_LARGE = 8;

    final ProgressGroup group;

    final Pool<Frames> halfFrames;

    /** The links that hold an {@link Outgoing} between calls. Unlike other sets, this one allocates no entries. */
    private final Set<IwarpLink> blocked = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Pool<Outgoing> large;
    private final Pool<Outgoing> small;
    private final Set<Frames> allocated = new HashSet<>();
    private int largeInUse;

    private @Nullable Frames inbox;

    Staging(ProgressGroup group) {
        this.group = group;
        large = outgoingPool(Outgoing.LARGE);
        small = outgoingPool(Outgoing.SMALL);
        halfFrames = new Pool<>(group, () -> allocate(Fpdu.MAX_FRAME), this::free);
    }

    private Pool<Outgoing> outgoingPool(int capacity) {
        return new Pool<>(group, () -> new Outgoing(group, capacity, this::allocate), buffer -> free(buffer.frames));
    }

    private Frames allocate(int capacity) {
        Frames frames = new Frames(capacity);
        allocated.add(frames);
        return frames;
    }

    private void free(Frames frames) {
        allocated.remove(frames);
        frames.free();
    }

    /** Frees every buffer, borrowed or not. The group must be closed, so that no stream can use one again. */
    void freeAll() {
        List.of(large, small, halfFrames).forEach(Pool::clear);
        inbox = null;
        List.copyOf(allocated).forEach(this::free);
    }

    /** Where any connection reads to. It holds nothing between calls. */
    Frames inbox() {
        if (inbox == null) {
            inbox = allocate(INBOX_BYTES);
        }
        return inbox;
    }

    Outgoing borrowOutgoing() {
        if (largeInUse == MAX_LARGE) {
            return small.borrow();
        }
        Outgoing buffer = large.borrow();
        largeInUse++;
        return buffer;
    }

    void giveBack(Outgoing buffer) {
        buffer.clear();
        if (buffer.capacity == Outgoing.LARGE) {
            largeInUse--;
            large.giveBack(buffer);
        } else {
            small.giveBack(buffer);
        }
    }

    void countBlocked(IwarpLink link, boolean isBlocked) {
        if (isBlocked) {
            blocked.add(link);
        } else {
            blocked.remove(link);
        }
    }

    void returnLentMemory() {
        blocked.forEach(IwarpLink::returnLentMemory);
    }
}
