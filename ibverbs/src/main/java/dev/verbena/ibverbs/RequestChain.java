package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.Sge;
import dev.verbena.verbs.spi.WorkRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Native memory for one batch: linked requests, each followed by its list and its inline bytes. */
final class RequestChain {
    private final long headerBytes;
    private final long listBytes;
    private final long stride;
    private final Field next;
    private final MemorySegment memory;
    private int size;

    RequestChain(Struct request, Field next, int capacity, int entries, int inlineBytes) {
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

    /** The zeroed place of the next request, which counts only once it is {@linkplain #keep kept}. */
    long prepare() {
        long request = get(size);
        for (long at = 0; at < headerBytes; at += Long.BYTES) {
            Field.MEMORY.set(ValueLayout.JAVA_LONG, request + at, 0);
        }
        return request;
    }

    void keep() {
        if (size > 0) {
            next.set(get(size - 1), get(size));
        }
        size++;
    }

    long listOf(long request) {
        return request + headerBytes;
    }

    /** Writes a request's list, and returns its length. Empty entries are left out: mlx5 takes 0 for 2 GiB. */
    int writeList(long request, WorkRequest from) {
        long list = listOf(request);
        if (from.inline) {
            long data = list + listBytes;
            MemorySegment.copy(from.inlineData, 0, Field.MEMORY, ValueLayout.JAVA_BYTE, data, (int) from.length);
            return writeEntry(list, data, from.length, 0);
        }
        // Leaves no entry of an earlier request at the head of an empty list.
        int count = writeEntry(list, 0, 0, 0);
        for (int entry = 0; entry < from.entries; entry++) {
            AdapterRegion region = (AdapterRegion) from.region(entry);
            count += writeEntry(
                    list + count * Sge.STRUCT.size(),
                    region.address + from.offset(entry),
                    from.length(entry),
                    region.localKey);
        }
        return count;
    }

    private static int writeEntry(long entry, long address, long length, int key) {
        Sge.ADDR.set(entry, address);
        Sge.LENGTH.set(entry, length);
        Sge.LKEY.set(entry, key);
        return length == 0 ? 0 : 1;
    }

    /** Posts the chain in one call, and returns the error number, or 0. */
    int post(MemorySegment operation, long queue) {
        return size == 0 ? 0 : Operations.call(operation, queue, get(0), memory.address());
    }

    /** After a failed {@link #post}, how many requests were taken all the same. */
    int accepted() {
        return Math.clamp((Field.pointerAt(memory.address()) - get(0)) / stride, 0, size - 1);
    }
}
