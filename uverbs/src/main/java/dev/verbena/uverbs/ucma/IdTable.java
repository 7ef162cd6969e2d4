package dev.verbena.uverbs.ucma;

import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** The IDs of a run, by their handles. librdmacm keeps one table for all of a process's files, and needs small numbers. */
final class IdTable {
    static final int MAX_IDS = 1 << 15;

    private final Map<Integer, RdmaId> ids = new HashMap<>();
    private final BitSet taken = new BitSet();

    boolean isFull() {
        return ids.size() == MAX_IDS;
    }

    /** The table must not be full. */
    RdmaId add(IntFunction<RdmaId> withHandle) {
        int handle = taken.nextClearBit(0);
        RdmaId id = withHandle.apply(handle);
        taken.set(handle);
        ids.put(handle, id);
        return id;
    }

    RdmaId find(int handle, EventChannel channel) throws ErrnoException {
        RdmaId id = ids.get(handle);
        if (id == null || !id.isOn(channel)) {
            throw new ErrnoException(
                    id == null ? Errno.ENOENT : Errno.EINVAL, "The file has no ID with the handle " + handle);
        }
        return id;
    }

    List<RdmaId> allOn(EventChannel channel) {
        return ids.values().stream().filter(id -> id.isOn(channel)).toList();
    }

    void remove(int handle) {
        ids.remove(handle);
        taken.clear(handle);
    }
}
