package dev.verbena.verbs.progress;

/**
 * How long a waiting thread polls before it sleeps. Waking a thread costs more than a round trip on loopback, so
 * spinning pays when the answer comes soon. It stops when the last wait was long, and starts again when one is short.
 * Threads may share a policy without a lock, since a stale value only costs time.
 */
public final class SpinPolicy {
    private static final long SHORT_SPIN_NANOS = 50_000;
    private static final long BULK_SPIN_NANOS = 1_000_000;

    /** On one core, a spinning thread only delays the thread that it is waiting for. */
    private static final boolean HAS_SPARE_CORE = Runtime.getRuntime().availableProcessors() > 1;

    private boolean shortSpinPays = true;
    private boolean bulkSpinPays = true;

    /**
     * The time to spin for. A wait in a bulk transfer may spin for longer, since a Read completes only at its last
     * byte. A virtual thread may not: the thread that it is waiting for may need its carrier.
     */
    public long budget(boolean bulk) {
        if (!HAS_SPARE_CORE) {
            return 0;
        }
        if (bulk && bulkSpinPays && !Thread.currentThread().isVirtual()) {
            return BULK_SPIN_NANOS;
        }
        return shortSpinPays ? SHORT_SPIN_NANOS : 0;
    }

    /** Called between two polls. In a bulk transfer the peer's thread may need this core. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public static void pause(long budget) {
        if (budget > SHORT_SPIN_NANOS) {
            Thread.yield();
        }
    }

    /** Learns from a wait that had to sleep. The time includes the spin and the cost of waking. */
    public void onSlept(long nanos, boolean bulk) {
        shortSpinPays = nanos < 10 * SHORT_SPIN_NANOS;
        if (bulk) {
            bulkSpinPays = nanos < 4 * BULK_SPIN_NANOS;
        }
    }
}
