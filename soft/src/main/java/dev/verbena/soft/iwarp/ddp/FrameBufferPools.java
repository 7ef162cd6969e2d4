package dev.verbena.soft.iwarp.ddp;

import dev.verbena.soft.engine.QueuePairTransport;
import dev.verbena.soft.loop.ProgressGroup;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The buffers that the connections of one group share. An idle connection holds none. One whose peer is slow holds a
 * {@link TxBuffer}, and one that has received part of an FPDU holds room for it. The stall timeout limits both.
 */
public final class FrameBufferPools {
    private static final int RX_BUFFER_BYTES = 256 * 1024;

    /** The most large buffers in use. Further connections get a small one, which holds one FPDU. */
    private static final int MAX_LARGE = 8;

    private final ProgressGroup group;

    private final FreeList<FrameBuffer> partialFrames;

    /** The connections that hold a {@link TxBuffer} between calls. Unlike other sets, this one allocates no entries. */
    private final Set<QueuePairTransport> blocked = Collections.newSetFromMap(new IdentityHashMap<>());

    private final FreeList<TxBuffer> large;
    private final FreeList<TxBuffer> small;
    private final Set<FrameBuffer> allocated = new HashSet<>();
    private int largeInUse;

    private @Nullable FrameBuffer rxBuffer;

    public FrameBufferPools(ProgressGroup group) {
        this.group = group;
        large = txBufferPool(TxBuffer.LARGE);
        small = txBufferPool(TxBuffer.SMALL);
        partialFrames = new FreeList<>(group, () -> allocate(Fpdu.MAX_FRAME), this::free);
    }

    private FreeList<TxBuffer> txBufferPool(int capacity) {
        return new FreeList<>(
                group, () -> new TxBuffer(group, capacity, this::allocate), buffer -> free(buffer.frames));
    }

    private FrameBuffer allocate(int capacity) {
        FrameBuffer frames = new FrameBuffer(capacity);
        allocated.add(frames);
        return frames;
    }

    private void free(FrameBuffer frames) {
        allocated.remove(frames);
        frames.free();
    }

    /** Frees every buffer, borrowed or not. The group must be closed, so that no stream can use one again. */
    public void freeAll() {
        List.of(large, small, partialFrames).forEach(FreeList::clear);
        rxBuffer = null;
        List.copyOf(allocated).forEach(this::free);
    }

    /** Where any connection reads to. It holds nothing between calls. */
    public FrameBuffer rxBuffer() {
        if (rxBuffer == null) {
            rxBuffer = allocate(RX_BUFFER_BYTES);
        }
        return rxBuffer;
    }

    FrameBuffer borrowPartialFrame() {
        return partialFrames.borrow();
    }

    void giveBackPartialFrame(FrameBuffer buffer) {
        partialFrames.giveBack(buffer);
    }

    public TxBuffer borrowTxBuffer() {
        if (largeInUse == MAX_LARGE) {
            return small.borrow();
        }
        TxBuffer buffer = large.borrow();
        largeInUse++;
        return buffer;
    }

    public void giveBack(TxBuffer buffer) {
        buffer.clear();
        if (buffer.capacity == TxBuffer.LARGE) {
            largeInUse--;
            large.giveBack(buffer);
        } else {
            small.giveBack(buffer);
        }
    }

    public void countBlocked(QueuePairTransport connection, boolean isBlocked) {
        if (isBlocked) {
            blocked.add(connection);
        } else {
            blocked.remove(connection);
        }
    }

    public void returnLentMemory() {
        blocked.forEach(QueuePairTransport::returnLentMemory);
    }

    public ProgressGroup group() {
        return group;
    }
}
