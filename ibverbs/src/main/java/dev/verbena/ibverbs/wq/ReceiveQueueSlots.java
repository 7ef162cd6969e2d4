package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.device.DriverQuirks;
import dev.verbena.ibverbs.ffi.Verbs.RecvWr;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The posted receives of a receive queue or a shared receive queue. The device knows each by its slot, which is in the
 * {@code wr_id}. It has its own lock, because queue pairs of different groups may share it.
 */
final class ReceiveQueueSlots implements WorkQueue {
    /** Set in the {@code wr_id} of every receive, since a failed completion has no valid opcode. */
    static final long RECEIVE_FLAG = 1L << 62;

    private static final long FREE = -1;

    /** In place of the length of a receive whose region was closed before it was posted. */
    static final long REGION_CLOSED = -1;

    private final ProgressLock lock = new ProgressLock();
    private final long[] ids;
    private final long[] lengths;
    private final long[] postOrder;
    private final int[] freeStack;
    private final WorkRequestChain chain;
    private final int minSges;
    private final @Nullable ReceiveRegions regions;
    private int freeCount;
    private int unpolled;
    private long posted;

    /**
     * Allocates the slots.
     *
     * @param onFailure is told when a shared receive queue can no longer be used, and is null for any other
     */
    ReceiveQueueSlots(
            MemorySegment postFunction,
            DriverQuirks quirks,
            int depth,
            int entries,
            @Nullable Consumer<Failure> onFailure) {
        regions = quirks.copiesReceivesInPoll() ? new ReceiveRegions(lock, depth, entries, onFailure) : null;
        minSges = quirks.needsScatterEntry() ? 1 : 0;
        ids = new long[depth];
        lengths = new long[depth];
        postOrder = new long[depth];
        Arrays.fill(postOrder, FREE);
        freeStack = IntStream.range(0, depth).toArray();
        freeCount = depth;
        chain = new WorkRequestChain(postFunction, RecvWr.STRUCT, RecvWr.NEXT, depth, entries, 0);
    }

    /** Gives each receive a slot and writes it for {@link #post}. Returns false if they do not all fit. */
    boolean record(WorkList requests) {
        try (var _ = lock.hold()) {
            if (unpolled + requests.size() > ids.length) {
                return false;
            }
            unpolled += requests.size();
            chain.clear();
            for (int index = 0; index < requests.size(); index++) {
                WorkRequest request = requests.get(index);
                int slot = freeStack[--freeCount];
                ids[slot] = request.id;
                // With no list, a message that has any bytes fails the receive, as a bad key would.
                boolean usable = regions == null || regions.onPosted(slot, request);
                lengths[slot] = usable ? request.length : REGION_CLOSED;
                postOrder[slot] = posted++;
                long wr = chain.prepare();
                RecvWr.WR_ID.set(wr, RECEIVE_FLAG | slot);
                RecvWr.SG_LIST.set(wr, chain.sgListOf(wr));
                RecvWr.NUM_SGE.set(wr, usable ? Math.max(minSges, chain.writeSgList(wr, request)) : 0);
                chain.append();
            }
            return true;
        }
    }

    /** Posts the receives that were recorded last, and returns the error number, or 0. */
    int post(long queue) {
        try (var _ = lock.hold()) {
            return Math.abs(chain.post(queue));
        }
    }

    /** How many of the receives that were recorded last the driver has taken. Only for the thread that posted them. */
    int postedCount() {
        return chain.postedCount();
    }

    /** Runs the action under this lock, if the driver needs the receives' regions to be watched. */
    void withRegions(Consumer<ReceiveRegions> action) {
        if (regions != null) {
            try (var _ = lock.hold()) {
                action.accept(regions);
            }
        }
    }

    /** Forgets the receives that a failed {@link #post} did not post. */
    void dropUnposted() {
        try (var _ = lock.hold()) {
            for (int index = chain.postedCount(); index < chain.size(); index++) {
                complete((int) RecvWr.WR_ID.get(chain.get(index)));
                unpolled--;
            }
        }
    }

    long id(int slot) {
        try (var _ = lock.hold()) {
            return ids[slot];
        }
    }

    long length(int slot) {
        try (var _ = lock.hold()) {
            return lengths[slot];
        }
    }

    /** Returns the id of a receive that has completed. It counts against the depth until {@link #free}. */
    long complete(int slot) {
        try (var _ = lock.hold()) {
            if (regions != null) {
                regions.onCompleted(slot);
            }
            postOrder[slot] = FREE;
            freeStack[freeCount++] = slot;
            return ids[slot];
        }
    }

    /** The slots of all receives that have not completed, oldest first. */
    List<Integer> outstanding() {
        try (var _ = lock.hold()) {
            return IntStream.range(0, ids.length)
                    .filter(slot -> postOrder[slot] != FREE)
                    .boxed()
                    .sorted(Comparator.comparingLong(slot -> postOrder[slot]))
                    .toList();
        }
    }

    @Override
    public void free(int count) {
        try (var _ = lock.hold()) {
            unpolled -= count;
        }
    }
}
