package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.ffi.CStruct;
import dev.verbena.ibverbs.ffi.ContextOps;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.StructMember;
import dev.verbena.ibverbs.ffi.Verbs.Sge;
import dev.verbena.ibverbs.memory.IbvMemoryRegion;
import dev.verbena.verbs.spi.WorkRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Native memory for one batch of linked work requests. It starts with the {@code bad_wr} pointer, and each request is
 * followed by its scatter/gather list and its inline data.
 */
final class WorkRequestChain {
    /** mana counts a call's receives in 8 bits, and rings no doorbell for 256 ({@code mana_ib_post_recv}). */
    private static final int MAX_PER_CALL = 255;

    private final MemorySegment postFunction;
    private final long headerBytes;
    private final long listBytes;
    private final long stride;
    private final StructMember next;
    private final MemorySegment memory;
    private int size;
    private int posted;

    /**
     * Allocates room for that many requests.
     *
     * @param postFunction {@code post_send}, {@code post_recv} or {@code post_srq_recv}
     */
    WorkRequestChain(
            MemorySegment postFunction,
            CStruct request,
            StructMember next,
            int capacity,
            int entries,
            int inlineBytes) {
        this.postFunction = postFunction;
        this.next = next;
        headerBytes = request.size();
        listBytes = entries * Sge.STRUCT.size();
        stride = headerBytes + listBytes + ((inlineBytes + 7) & ~7);
        memory = Arena.ofAuto().allocate(Long.BYTES + capacity * stride, Long.BYTES);
    }

    void clear() {
        size = 0;
    }

    int size() {
        return size;
    }

    long get(int index) {
        return memory.address() + Long.BYTES + index * stride;
    }

    /** Zeroes the next request and returns its address. It joins the chain only with {@link #append}. */
    long prepare() {
        long request = get(size);
        for (long at = 0; at < headerBytes; at += Long.BYTES) {
            NativeMemory.ALL.set(ValueLayout.JAVA_LONG, request + at, 0);
        }
        return request;
    }

    void append() {
        if (size % MAX_PER_CALL > 0) {
            next.set(get(size - 1), get(size));
        }
        size++;
    }

    long sgListOf(long request) {
        return request + headerBytes;
    }

    /** Writes the SGEs and returns their number. Empty entries are left out: mlx5 takes 0 for 2 GiB. */
    int writeSgList(long request, WorkRequest from) {
        long list = sgListOf(request);
        if (from.inline) {
            long data = list + listBytes;
            MemorySegment.copy(from.inlineData, 0, NativeMemory.ALL, ValueLayout.JAVA_BYTE, data, (int) from.length);
            return writeSge(list, data, from.length, 0);
        }
        // Clears the first SGE, so that an empty list does not start with one from an earlier request.
        int count = writeSge(list, 0, 0, 0);
        for (int entry = 0; entry < from.entries; entry++) {
            IbvMemoryRegion region = (IbvMemoryRegion) from.region(entry);
            count += writeSge(
                    list + count * Sge.STRUCT.size(),
                    region.address() + from.offset(entry),
                    from.length(entry),
                    region.localKey());
        }
        return count;
    }

    private static int writeSge(long entry, long address, long length, int key) {
        Sge.ADDR.set(entry, address);
        Sge.LENGTH.set(entry, length);
        Sge.LKEY.set(entry, key);
        return length == 0 ? 0 : 1;
    }

    /** Posts the chain, and returns the error number, or 0. */
    int post(long queue) {
        for (posted = 0; posted < size; posted = Math.min(size, posted + MAX_PER_CALL)) {
            int error = ContextOps.call(postFunction, queue, get(posted), memory.address());
            if (error != 0) {
                long badWr = NativeMemory.pointerAt(memory.address());
                posted = Math.clamp((badWr - get(0)) / stride, posted, size - 1);
                return error;
            }
        }
        return 0;
    }

    /** How many requests the last {@link #post} posted. After an error, they are those ahead of {@code bad_wr}. */
    int postedCount() {
        return posted;
    }
}
