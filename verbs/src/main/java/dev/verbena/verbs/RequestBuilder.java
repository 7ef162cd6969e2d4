package dev.verbena.verbs;

import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.support.Failures;
import org.jspecify.annotations.Nullable;

/** Collects work requests and checks their local buffers, for {@link SendBatch} and {@link ReceiveBatch}. */
final class RequestBuilder {
    final WorkList list;
    private final ProtectionDomain domain;
    private final long maxMessageBytes;
    private boolean building;

    RequestBuilder(ProtectionDomain domain, int capacity, int maxEntries, int maxInline) {
        this.domain = domain;
        list = new WorkList(capacity, maxEntries, maxInline);
        maxMessageBytes = domain.device().info().limit(Limit.MESSAGE_BYTES);
    }

    WorkRequest begin(Opcode opcode, long id) {
        building = list.size() < list.capacity();
        if (!building) {
            throw new IllegalStateException("The batch is full with " + list.size() + " requests: post it first");
        }
        return list.add(opcode, id);
    }

    WorkRequest current() {
        if (!building) {
            throw new IllegalStateException("The batch has no request under way: begin one first");
        }
        return list.get(list.size() - 1);
    }

    void addEntry(WorkRequest request, MemoryRegion region, long offset, long length, @Nullable Access needed) {
        if (request.entries == request.maxEntries()) {
            throw refuse(new IllegalArgumentException("Request " + request.id + " has more entries than the "
                    + request.maxEntries() + " that its queue was made for"));
        }
        checkBuffer(request, region, offset, length, needed);
        if (request.opcode != Opcode.GRANT && length > maxMessageBytes - request.length) {
            throw refuse(new IllegalArgumentException("length makes request " + request.id + " longer than the "
                    + maxMessageBytes + " bytes that the device allows [" + Cause.MESSAGE_TOO_LONG.id() + "]"));
        }
        request.addEntry(region.handle, offset, length);
    }

    @SuppressWarnings("ReferenceEquality")
    private void checkBuffer(
            WorkRequest request, @Nullable MemoryRegion region, long offset, long length, @Nullable Access needed) {
        if (region == null) {
            throw refuse(new NullPointerException("region"));
        }
        if (!region.lifetime.isOpen()) {
            throw refuse(new ClosedResourceException(badBuffer(request, "its region is closed")));
        }
        if (region.domain() != domain) {
            throw refuse(new IllegalArgumentException(
                    badBuffer(request, "its region belongs to another protection domain")));
        }
        if (!Checks.fits(offset, length, region.length())) {
            throw refuse(new IndexOutOfBoundsException(badBuffer(
                    request,
                    "offset " + offset + " and length " + length + " do not fit its region of "
                            + Failures.bytes(region.length()))));
        }
        if (needed != null && (region.rights & AccessFlags.of(needed)) != AccessFlags.of(needed)) {
            throw refuse(new IllegalArgumentException(
                    badBuffer(request, "its region needs Access." + needed + ", but has " + region.access())));
        }
    }

    private static String badBuffer(WorkRequest request, String problem) {
        return "Entry " + request.entries + " of request " + request.id + ": " + problem + " ["
                + Cause.BAD_LOCAL_BUFFER.id() + "]";
    }

    /** Drops the current request, so that half of it can never be posted. */
    <T extends Exception> T refuse(T reason) {
        list.removeLast();
        building = false;
        return reason;
    }

    void clear() {
        list.clear();
        building = false;
    }
}
