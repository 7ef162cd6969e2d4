package dev.verbena.soft.sim;

import java.util.concurrent.atomic.AtomicLong;

/** Runs a test body once for each seed, and says how to replay the one that fails. */
public final class Seeds {
    /** A test body. */
    public interface Body {
        void run(long seed) throws Exception;
    }

    private static final AtomicLong PASSED = new AtomicLong();

    private Seeds() {}

    /** {@code -Dseed=N} runs that seed alone, and {@code -Dseeds=N} that many, from {@code -DfirstSeed} or 0. */
    public static void forEach(int usualCount, Body body) {
        Long only = Long.getLong("seed");
        long first = only != null ? only : Long.getLong("firstSeed", 0);
        long count = only != null ? 1 : Long.getLong("seeds", usualCount);
        for (long seed = first; seed < first + count; seed++) {
            try {
                body.run(seed);
                PASSED.incrementAndGet();
            } catch (Exception | AssertionError e) {
                throw new AssertionError(
                        "Seed " + seed + " failed. To replay it, run this test with -Dseed=" + seed, e);
            }
        }
    }

    /** The runs that have passed in this JVM. */
    public static long passed() {
        return PASSED.get();
    }

    public static boolean isReplay() {
        return Long.getLong("seed") != null;
    }
}
