package dev.verbena.srp.client.session;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** What an initiator counts. Guarded by the session. */
final class InitiatorCounters {
    private long reconnects;
    private long retries;
    private long aborts;
    private long resets;

    void countReconnect() {
        reconnects++;
    }

    void countRetry() {
        retries++;
    }

    void countAbort() {
        aborts++;
    }

    void countReset() {
        resets++;
    }

    Map<String, Long> toMap() {
        return Collections.unmodifiableMap(new TreeMap<>(
                Map.of("reconnects", reconnects, "retries", retries, "aborts", aborts, "resets", resets)));
    }
}
