package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.engine.Signal;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the connections of one group share. An idle connection holds no buffer. One whose peer is slow holds one
 * {@link Outgoing}, and one with half a frame holds room for that frame, both under the stall timeout.
 */
final class Staging {
    private static final int INBOX_BYTES = Integer.getInteger("IN", 256) * 1024;

    final ProgressGroup group;
    final Pool<Outgoing> outgoing;
    final Pool<Frames> halfFrames;

    /** The links that hold an {@link Outgoing} between calls. Unlike other sets, this one allocates no entries. */
    private final Set<IwarpLink> blocked = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Signal left;
    private @Nullable Frames inbox;
    private int leaving;

    Staging(ProgressGroup group) {
        this.group = group;
        outgoing = new Pool<>(group, () -> new Outgoing(group));
        halfFrames = new Pool<>(group, () -> new Frames(Fpdu.MAX_FRAME));
        left = group.newSignal();
    }

    /** Where any connection reads to. It holds nothing between calls. */
    Frames inbox() {
        if (inbox == null) {
            inbox = new Frames(INBOX_BYTES);
        }
        return inbox;
    }

    void giveBack(Outgoing buffer) {
        buffer.clear();
        outgoing.giveBack(buffer);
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

    void countLeaving(int change) {
        leaving += change;
        if (leaving == 0) {
            group.raise(left);
        }
    }

    /** Waits for every {@link Farewell}. */
    void awaitFarewells(long timeout) {
        long deadline = group.now() + timeout;
        try {
            while (leaving > 0 && group.now() < deadline) {
                group.await(left, deadline, false);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
