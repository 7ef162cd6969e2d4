package dev.verbena.acceptance.footprint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.gauges.Gauges;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.DeviceOptions;
import java.time.Duration;
import java.util.Set;

/** Reports what 1,000 idle connections cost. The arguments are {@code verbs} or {@code blocking}, and the provider. */
final class IdleProbe {
    private static final int CONNECTIONS = 1000;

    private IdleProbe() {}

    static void main(String[] arguments) throws Exception {
        Set<Long> earlierThreads = Gauges.threadIds();
        try (Loopback loopback = new Loopback(DeviceOptions.defaults().withProvider(arguments[1]))) {
            boolean blocking = arguments[0].equals("blocking");
            // The first of each loads classes, which no later connection pays for.
            Gauges.memoryBytes();
            connectAndUse(loopback, blocking);
            long before = Gauges.memoryBytes();
            for (int i = 0; i < CONNECTIONS; i++) {
                connectAndUse(loopback, blocking);
            }
            Gauges.report("bytes an end", (Gauges.memoryBytes() - before) / (2.0 * CONNECTIONS));

            Set<Long> threads = Gauges.threadIds();
            threads.removeAll(earlierThreads);
            Gauges.report("threads", threads.size());
            // The last connections' timers may still be running out, for longer on a machine that is slow.
            long nanos = Long.MAX_VALUE;
            for (int attempt = 0; attempt < 45 && nanos >= 1_000_000; attempt++) {
                long start = cpuNanos(threads);
                Thread.sleep(Duration.ofSeconds(1));
                nanos = cpuNanos(threads) - start;
            }
            Gauges.report("CPU ms a second", nanos / 1e6);
        }
    }

    /** The devices keep hold of all that this makes. */
    private static void connectAndUse(Loopback loopback, boolean blocking) throws Exception {
        if (blocking) {
            Loopback.Ends<Connection> ends = loopback.connect();
            ends.client().send(new byte[64]);
            ends.server().send(ends.server().receive());
            assertThat(ends.client().receive()).hasSize(64);
        } else {
            Pair pair = new Pair(End.on(loopback.client), End.on(loopback.server));
            loopback.connect(pair.client().queuePair(), pair.server().queuePair());
            pair.assertWorks();
        }
    }

    private static long cpuNanos(Set<Long> threads) {
        return threads.stream().mapToLong(Gauges.THREADS::getThreadCpuTime).sum();
    }
}
