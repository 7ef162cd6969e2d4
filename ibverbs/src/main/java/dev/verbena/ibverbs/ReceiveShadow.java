package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.RecvWr;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The receives of a queue, shared or not, by the slots that the adapter knows them by. It has a lock of its own. */
final class ReceiveShadow implements Backlog.Slots {
    /** Set in the {@code wr_id} of every receive, since a failed completion has no valid opcode. */
    static final long RECEIVE = 1L << 62;

    private static final long FREE = -1;

    private final long[] ids;
    private final long[] lengths;
    private final long[] order;
    private final int[] spare;
    private final RequestChain chain;
    private final int leastEntries;
    private int spareCount;
    private int unpolled;
    private long posted;

    ReceiveShadow(AdapterDevice device, int depth, int entries) {
        // siw takes no receive without an entry, though that may be empty.
        leastEntries = device.isSiw ? 1 : 0;
        ids = new long[depth];
        lengths = new long[depth];
        order = new long[depth];
        Arrays.fill(order, FREE);
        spare = IntStream.range(0, depth).toArray();
        spareCount = depth;
        chain = new RequestChain(RecvWr.STRUCT, RecvWr.NEXT, depth, entries, 0);
    }

    /** Takes note of the receives, and writes them for {@link #submit}, if they all fit. */
    synchronized boolean record(WorkList requests) {
        if (unpolled + requests.size() > ids.length) {
            return false;
        }
        unpolled += requests.size();
        chain.clear();
        for (int index = 0; index < requests.size(); index++) {
            WorkRequest request = requests.get(index);
            int slot = spare[--spareCount];
            ids[slot] = request.id;
            lengths[slot] = request.length;
            order[slot] = posted++;
            long wr = chain.prepare();
            RecvWr.WR_ID.set(wr, RECEIVE | slot);
            RecvWr.SG_LIST.set(wr, chain.listOf(wr));
            RecvWr.NUM_SGE.set(wr, Math.max(leastEntries, chain.writeList(wr, request)));
            chain.keep();
        }
        return true;
    }

    /** Returns the error number, or 0. */
    synchronized int submit(MemorySegment operation, long queue) {
        return Math.abs(chain.post(operation, queue));
    }

    /** Forgets the receives that a failed {@link #submit} did not post. */
    synchronized void dropRefused() {
        for (int index = chain.accepted(); index < chain.size(); index++) {
            take((int) RecvWr.WR_ID.get(chain.get(index)));
            unpolled--;
        }
    }

    synchronized long id(int slot) {
        return ids[slot];
    }

    synchronized long length(int slot) {
        return lengths[slot];
    }

    /** Returns the id of a receive that has ended. It counts against the depth until it is {@link #free}d. */
    synchronized long take(int slot) {
        order[slot] = FREE;
        spare[spareCount++] = slot;
        return ids[slot];
    }

    /** The slots of all receives that have not ended, oldest first. */
    synchronized List<Integer> outstanding() {
        return IntStream.range(0, ids.length)
                .filter(slot -> order[slot] != FREE)
                .boxed()
                .sorted(Comparator.comparingLong(slot -> order[slot]))
                .toList();
    }

    @Override
    public synchronized void free(int count) {
        unpolled -= count;
    }
}
