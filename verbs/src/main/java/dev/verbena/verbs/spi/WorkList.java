package dev.verbena.verbs.spi;

import dev.verbena.verbs.Opcode;
import java.util.Arrays;

/** The work requests that one call posts. */
public final class WorkList {
    private final WorkRequest[] requests;
    private int size;

    public WorkList(int capacity, int maxEntries, int maxInline) {
        requests = new WorkRequest[capacity];
        Arrays.setAll(requests, _ -> new WorkRequest(maxEntries, maxInline));
    }

    public int capacity() {
        return requests.length;
    }

    public int size() {
        return size;
    }

    public WorkRequest get(int index) {
        return requests[index];
    }

    public WorkRequest add(Opcode opcode, long id) {
        WorkRequest request = requests[size++];
        request.reset(opcode, id);
        return request;
    }

    public void removeLast() {
        size--;
    }

    public void clear() {
        size = 0;
    }
}
