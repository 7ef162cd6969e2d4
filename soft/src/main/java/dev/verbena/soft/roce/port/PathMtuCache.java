package dev.verbena.soft.roce.port;

import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.sync.ProgressLock;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The path MTUs to propose to hosts with which a larger one has failed. A connection cannot change its path MTU, so
 * only the next one can use what was learned. Any thread may use it.
 */
public final class PathMtuCache {
    public static final int MAX_HOSTS = 1024;

    /** RFC 1191, section 6.3, suggests this age for a path MTU that was lowered. */
    public static final long LIFETIME_NANOS = TimeUnit.MINUTES.toNanos(10);

    private record Entry(int mtu, long learnedAt) {}

    private final ProgressLock lock = new ProgressLock();
    private final SequencedMap<InetAddress, Entry> entries = new LinkedHashMap<>();
    private final LongSupplier clock;

    public PathMtuCache(LongSupplier clock) {
        this.clock = clock;
    }

    public void learn(InetAddress host, int mtu) {
        try (var _ = lock.hold()) {
            entries.putLast(host, new Entry(mtu, clock.getAsLong()));
            if (entries.size() > MAX_HOSTS) {
                entries.pollFirstEntry();
            }
        }
    }

    public int limitFor(InetAddress host) {
        try (var _ = lock.hold()) {
            Entry entry = entries.get(host);
            return entry == null || clock.getAsLong() - entry.learnedAt() >= LIFETIME_NANOS
                    ? RocePacket.MAX_MTU
                    : entry.mtu();
        }
    }
}
