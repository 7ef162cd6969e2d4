package dev.verbena.doctor.evidence;

import java.util.HashMap;
import java.util.Map;

/** Names snapshots apart, as findings do, because two containers or jobs may have one host name. */
public final class SnapshotNames {
    private final Map<String, Integer> counts = new HashMap<>();

    /** The name of the next snapshot: its host's, or {@code NAME#2} for the second of that name, and so on. */
    public String next(String hostName) {
        int count = counts.merge(hostName, 1, Integer::sum);
        return count == 1 ? hostName : hostName + "#" + count;
    }
}
