package dev.verbena.acceptance.footprint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.gauges.Gauges;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/** Reports the memory that is held after it has had its use. Everything stays reachable, so the collector frees nothing. */
final class RetainedBuffersProbe {
    private static final int DEVICES = 20;
    private static final int LONG_MESSAGE = 16 << 20;

    private RetainedBuffersProbe() {}

    static void main(String[] arguments) throws Exception {
        List<Loopback> closed = new ArrayList<>();
        useAndClose(closed);
        long before = Gauges.memoryBytes();
        while (closed.size() <= DEVICES / 2) {
            useAndClose(closed);
        }
        try {
            Gauges.report("bytes a closed device", (Gauges.memoryBytes() - before) / DEVICES);
        } finally {
            Reference.reachabilityFence(closed);
        }

        try (Loopback loopback = new Loopback(Loopback.IWARP)) {
            Loopback.Ends<Connection> ends =
                    loopback.connect(ConnectionOptions.defaults().withReceives(1, LONG_MESSAGE));
            exchange(ends, 1);
            before = Gauges.memoryBytes();
            exchange(ends, LONG_MESSAGE);
            Gauges.report("bytes after a long message", Gauges.memoryBytes() - before);
            exchange(ends, 1);
        }
    }

    private static void useAndClose(List<Loopback> closed) throws Exception {
        try (Loopback loopback = new Loopback(Loopback.IWARP)) {
            exchange(loopback.connect(), 1);
            closed.add(loopback);
        }
    }

    private static void exchange(Loopback.Ends<Connection> ends, int bytes) throws Exception {
        ends.client().send(new byte[bytes]);
        assertThat(ends.server().receive()).hasSize(bytes);
    }
}
