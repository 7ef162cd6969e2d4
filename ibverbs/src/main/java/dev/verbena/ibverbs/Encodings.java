package dev.verbena.ibverbs;

import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.Rights;
import dev.verbena.verbs.spi.Timeouts;
import java.time.Duration;
import java.util.stream.IntStream;

/** How InfiniBand writes sizes and times. */
final class Encodings {
    private Encodings() {}

    static int mtuBytes(int code) {
        return 128 << code;
    }

    static int mtuCode(int bytes) {
        return Integer.numberOfTrailingZeros(bytes) - 7;
    }

    /** 4.096 µs times a power of two. 0 would mean no timeout. */
    static int ackTimeoutCode(Duration timeout) {
        long nanos = Timeouts.nanos(timeout);
        return IntStream.range(1, 31)
                .filter(code -> 4096L << code >= nanos)
                .findFirst()
                .orElse(31);
    }

    /** Codes 1 to 31 run 0.01, 0.02, 0.03, 0.04, 0.06, 0.08 ms and so on, doubling every second step. 0 is 655 ms. */
    static int notReadyDelayCode(Duration delay) {
        long nanos = Timeouts.nanos(delay);
        return IntStream.range(1, 32)
                .filter(code -> (code == 1 ? 10_000 : (20_000L + code % 2 * 10_000L) << (code / 2 - 1)) >= nanos)
                .findFirst()
                .orElse(0);
    }

    static int access(int rights, Transport transport, boolean windows) {
        int sink = transport == Transport.IWARP ? Rights.READ_SINK : 0;
        return flag(rights, Rights.LOCAL_WRITE, Verbs.IBV_ACCESS_LOCAL_WRITE)
                | flag(rights, Rights.REMOTE_WRITE | sink, Verbs.IBV_ACCESS_REMOTE_WRITE)
                | flag(rights, Rights.REMOTE_READ, Verbs.IBV_ACCESS_REMOTE_READ)
                | flag(rights, Rights.REMOTE_ATOMIC, Verbs.IBV_ACCESS_REMOTE_ATOMIC)
                | flag(rights, windows ? Rights.GRANT : 0, Verbs.IBV_ACCESS_MW_BIND);
    }

    private static int flag(int rights, int any, int flag) {
        return (rights & any) != 0 ? flag : 0;
    }
}
