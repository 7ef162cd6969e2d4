package dev.verbena.verbs.support;

import java.time.Duration;
import java.util.stream.IntStream;

/** InfiniBand's encodings of the MTU, timeouts and the RNR NAK timer. */
public final class InfinibandCodes {
    private static final int LONGEST_NOT_READY = 32;

    private InfinibandCodes() {}

    public static int mtuBytes(int code) {
        return 128 << code;
    }

    public static int mtuCode(int bytes) {
        return Integer.numberOfTrailingZeros(bytes) - 7;
    }

    /** 4.096 µs times a power of two. */
    public static long timeoutNanos(int code) {
        return 4096L << code;
    }

    /** The shortest timeout that is at least this long. Never 0, which would mean no timeout. */
    public static int timeoutCode(Duration timeout) {
        long nanos = Timeouts.nanos(timeout);
        return IntStream.range(1, 31)
                .filter(code -> timeoutNanos(code) >= nanos)
                .findFirst()
                .orElse(31);
    }

    /** Codes 1 to 31 run 0.01, 0.02, 0.03, 0.04, 0.06, 0.08 ms and so on, doubling every second step. 0 is 655 ms. */
    public static long notReadyNanos(int code) {
        int step = code == 0 ? LONGEST_NOT_READY : code;
        return step == 1 ? 10_000 : (20_000L + step % 2 * 10_000L) << (step / 2 - 1);
    }

    /** The shortest delay that is at least this long, or else the longest. */
    public static int notReadyCode(Duration delay) {
        long nanos = Timeouts.nanos(delay);
        return IntStream.range(1, LONGEST_NOT_READY)
                .filter(code -> notReadyNanos(code) >= nanos)
                .findFirst()
                .orElse(0);
    }
}
