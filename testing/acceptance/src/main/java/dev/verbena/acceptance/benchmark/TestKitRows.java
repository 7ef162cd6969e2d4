package dev.verbena.acceptance.benchmark;

import dev.verbena.testkit.Fabric;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.Executors;

/** What a test pays for its endpoints, beside the same over loopback sockets. */
final class TestKitRows {
    private static final String SOCKETS = "iWARP on sockets";

    private interface SetUp {
        void run() throws IOException, InterruptedException;
    }

    private record Repeated(String name, SetUp setUp) implements Trial {
        @Override
        public Sample run(Times times) throws IOException, InterruptedException {
            var _ = meanMicros(times.warmUp());
            double micros = meanMicros(times.measured());
            return new Sample(micros, 1e6 / micros, 0);
        }

        private double meanMicros(double seconds) throws IOException, InterruptedException {
            long start = System.nanoTime();
            long count = 0;
            do {
                setUp.run();
                count++;
            } while (System.nanoTime() - start < seconds * 1e9);
            return (System.nanoTime() - start) / 1e3 / count;
        }
    }

    private TestKitRows() {}

    static List<Row> all() {
        return List.of(new Row("endpoints", "Opening two devices, connecting them and closing all", Quantity.LATENCY)
                .with("iWARP fabric", new Repeated("iWARP fabric", () -> onFabric(Transport.IWARP)))
                .with("RoCE fabric", new Repeated("RoCE fabric", () -> onFabric(Transport.ROCE)))
                .with(SOCKETS, new Repeated(SOCKETS, TestKitRows::onSockets))
                .ratio("iWARP fabric", SOCKETS)
                .ratio("RoCE fabric", SOCKETS));
    }

    private static void onFabric(Transport transport) throws IOException, InterruptedException {
        try (Fabric fabric = Fabric.open(transport)) {
            fabric.connect();
        }
    }

    private static void onSockets() throws IOException, InterruptedException {
        DeviceOptions iwarp = DeviceOptions.defaults().withProvider("iwarp");
        try (var threads = Executors.newVirtualThreadPerTaskExecutor();
                Device client = Device.at(InetAddress.getLoopbackAddress(), iwarp);
                Device server = Device.at(InetAddress.getLoopbackAddress(), iwarp)) {
            Listener listener = server.listen(0);
            var _ = threads.submit(() -> listener.take().accept());
            client.connect(listener.address());
        }
    }
}
