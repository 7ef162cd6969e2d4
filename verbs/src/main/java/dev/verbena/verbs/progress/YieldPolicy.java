package dev.verbena.verbs.progress;

/**
 * Whether a thread that spins should yield between its polls. If its peer runs on the same core, as often happens on two
 * cores while the JIT compiles, the answer can come only once it yields. But if it shares the core with a thread that is
 * always busy, such as the compiler's, each yield loses a whole time slice of some milliseconds. So a thread yields only
 * after a spin has failed, and not for a while after yields have been slow.
 *
 * <p>Threads may share a policy without a lock, since a stale value only costs time.
 */
public final class YieldPolicy {
    /** After this many answers a plain spin is tried again, since the peer may have moved to another core. */
    private static final int ANSWERS_BETWEEN_TRIALS = 256;

    private static final long SLOW_YIELD_NANOS = 500_000;

    /** One slow yield may be chance. A second within this many yields means a busy thread. */
    private static final int YIELDS_TO_FORGET = 4;

    private static final long SUSPENSION_NANOS = 50_000_000;

    private int answersLeft;
    private int yieldsSinceSlow = YIELDS_TO_FORGET;
    private long suspendedUntil = System.nanoTime();

    public boolean isYielding() {
        return answersLeft > 0;
    }

    /** Starts to yield, unless yields have lately been slow. Returns whether it did. */
    public boolean start(long now) {
        answersLeft = now - suspendedUntil >= 0 ? ANSWERS_BETWEEN_TRIALS : 0;
        return isYielding();
    }

    public void stop() {
        answersLeft = 0;
    }

    /** Counts a wait that ended with no sleep. */
    public void onAnswered() {
        if (answersLeft > 0) {
            answersLeft--;
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public void yieldCore() {
        long start = System.nanoTime();
        Thread.yield();
        onYielded(start, System.nanoTime());
    }

    void onYielded(long start, long end) {
        if (end - start < SLOW_YIELD_NANOS) {
            yieldsSinceSlow = Math.min(yieldsSinceSlow + 1, YIELDS_TO_FORGET);
            return;
        }
        if (yieldsSinceSlow < YIELDS_TO_FORGET) {
            suspendedUntil = end + SUSPENSION_NANOS;
            stop();
        }
        yieldsSinceSlow = 0;
    }
}
