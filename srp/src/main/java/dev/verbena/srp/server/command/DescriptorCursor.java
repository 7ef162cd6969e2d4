package dev.verbena.srp.server.command;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.rdma.SendBatcher;
import dev.verbena.srp.wire.MemoryDescriptor;
import dev.verbena.srp.wire.SrpProtocolException;
import dev.verbena.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Steps through a command's memory descriptors, and builds one RDMA Read or Write for each. Reusable. */
final class DescriptorCursor {
    private MemorySegment table = MemorySegment.NULL;
    private long next;
    private int descriptors;
    private @Nullable MemoryRegion region;
    private long offset;
    private long remaining;

    void reset(MemorySegment table, long first, int descriptors, MemoryRegion region, long offset, long bytes) {
        this.table = table;
        this.region = region;

        next = first;
        this.descriptors = descriptors;
        this.offset = offset;
        remaining = bytes;
    }

    void stop() {
        remaining = 0;
    }

    boolean isDone() {
        return remaining == 0;
    }

    /** Adds the work request for the next descriptor that is not empty, and returns its ID. */
    long postNext(SendBatcher sendQueue, boolean read) throws SrpProtocolException {
        long length = 0;
        long at = next;
        while (length == 0) {
            // The lengths were checked, but an iWARP adapter lets the peer write to a Read's sink buffer, so they may
            // have changed.
            if (descriptors-- == 0) {
                throw new SrpProtocolException("A command's descriptors changed while it ran.");
            }
            at = next;
            next += MemoryDescriptor.BYTES;
            length = Math.min(MemoryDescriptor.length(table, at), remaining);
        }
        long id = sendQueue.next();
        long address = MemoryDescriptor.address(table, at);
        int key = MemoryDescriptor.key(table, at);
        if (read) {
            sendQueue.batch().read(id, address, key).into(requireNonNull(region), offset, length);
        } else {
            sendQueue.batch().write(id, address, key).from(requireNonNull(region), offset, length);
        }
        offset += length;
        remaining -= length;
        return id;
    }
}
