package dev.verbena.testkit.inject;

import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;

/** A reusable list of work requests in which the device's own regions and windows replace the decorated ones. */
final class UnwrappedWorkList {
    private final int maxEntries;
    private final int maxInline;
    private WorkList list = new WorkList(0, 0, 0);

    UnwrappedWorkList(int maxEntries, int maxInline) {
        this.maxEntries = maxEntries;
        this.maxInline = maxInline;
    }

    /** The result is valid until the next call. */
    WorkList copyOf(WorkList requests) {
        if (list.capacity() < requests.size()) {
            list = new WorkList(requests.size(), maxEntries, maxInline);
        }
        list.clear();
        for (int index = 0; index < requests.size(); index++) {
            WorkRequest request = requests.get(index);
            unwrap(request, list.add(request.opcode, request.id));
        }
        return list;
    }

    private static void unwrap(WorkRequest request, WorkRequest copy) {
        copy.copyFrom(request);
        long length = copy.length;
        copy.entries = 0;
        for (int entry = 0; entry < request.entries; entry++) {
            copy.addEntry(CheckedRegion.unwrap(request.region(entry)), request.offset(entry), request.length(entry));
        }
        copy.length = length;
        if (copy.grant instanceof UnwrappingGrant grant) {
            copy.grant = grant.real();
        }
    }
}
