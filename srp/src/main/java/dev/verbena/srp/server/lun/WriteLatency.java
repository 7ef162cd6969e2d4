package dev.verbena.srp.server.lun;

/**
 * Tells whether a LUN's recent short writes were quick on average, as they are when a page cache takes them. Quick
 * writes are best made one after another with no hand-off, and slow ones on many threads at once.
 *
 * <p>It keeps a balance, which each write raises or lowers by the time that it was under or over the limit.
 */
final class WriteLatency {
    /** About the cost of a hand-off to a worker and back. */
    static final long QUICK_NANOS = 25_000;

    /** A stalled write delays its channel for about this long, however long it stalls, so it counts for no more. */
    static final long MAX_SAMPLE_NANOS = 2_000_000;

    /** A few writes whose thread was preempted do not use this up. */
    static final long MAX_BALANCE_NANOS = 4 * MAX_SAMPLE_NANOS;

    private volatile long balance;

    /** One thread at a time may call this. */
    void record(long nanos) {
        long next = balance + QUICK_NANOS - Math.min(nanos, MAX_SAMPLE_NANOS);
        balance = Math.clamp(next, -MAX_SAMPLE_NANOS, MAX_BALANCE_NANOS);
    }

    boolean isQuick() {
        return balance > 0;
    }
}
