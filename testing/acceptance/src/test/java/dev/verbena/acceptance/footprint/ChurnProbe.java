package dev.verbena.acceptance.footprint;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.gauges.Gauges;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** Reports what is left behind by something that is done many times. The arguments are what, how often, and the provider. */
final class ChurnProbe {
    private ChurnProbe() {}

    static void main(String[] arguments) throws Exception {
        DeviceOptions options = DeviceOptions.defaults().withProvider(arguments[2]);
        try (Loopback loopback = new Loopback(options)) {
            long idleDescriptors = Gauges.descriptors();
            // Classes load, and tables grow to their working size.
            Gauges.memoryBytes();
            repeat(loopback, arguments[0], 12);
            long threads = Gauges.THREADS.getThreadCount();
            long memory = Gauges.memoryBytes();

            repeat(loopback, arguments[0], Integer.parseInt(arguments[1]));

            Gauges.report("descriptors", Gauges.settled(Gauges::descriptors, idleDescriptors) - idleDescriptors);
            Gauges.report("threads", Gauges.settled(Gauges.THREADS::getThreadCount, threads) - threads);
            Gauges.report("bytes", Gauges.memoryBytes() - memory);
            Gauges.report("ring mappings", Gauges.settled(ChurnProbe::ringMappings, 0));
        }
    }

    private static long ringMappings() {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return mappings.filter(line -> line.contains("/dev/shm/verbena-")).count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void repeat(Loopback loopback, String what, int times) throws Exception {
        for (int cycle = 0; cycle < times; cycle++) {
            switch (what) {
                case "connections" -> connectAndClose(loopback, cycle);
                case "failures" -> failToConnect(loopback, cycle);
                case "devices" -> openAndCloseDevices(loopback.client.info().provider());
                case "roce devices" -> openAndCloseDevices("roce");
                default -> throw new IllegalArgumentException(what);
            }
        }
    }

    private static void connectAndClose(Loopback loopback, int cycle) throws Exception {
        Loopback.Ends<Connection> ends = loopback.connect();
        // Whoever closes first holds its port for a minute. The server has one port, but the client would run out.
        Connection first = cycle % 10 == 0 ? ends.client() : ends.server();
        Connection second = cycle % 10 == 0 ? ends.server() : ends.client();
        first.close();
        assertThat(second.awaitDisconnect(PATIENCE)).isTrue();
        second.close();
    }

    private static void failToConnect(Loopback loopback, int cycle) throws Exception {
        switch (cycle % 3) {
            case 0 -> loopback.beRejected();
            case 1 -> {
                if (loopback.client.info().provider().equals("shm")) {
                    // The listener holds this port at one address, so no wildcard listener can have it.
                    int port = loopback.listener.address().getPort();
                    loopback.failToConnect(
                            new InetSocketAddress("127.0.0.2", port), PATIENCE, Cause.CONNECTION_REJECTED);
                    return;
                }
                // Bound but not listening, so that the port is nobody else's.
                try (Socket deaf = new Socket()) {
                    deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                    loopback.failToConnect(
                            (InetSocketAddress) deaf.getLocalSocketAddress(), PATIENCE, Cause.CONNECTION_REJECTED);
                }
            }
            default -> {
                try (Listener unattended = loopback.server.listen(0)) {
                    loopback.failToConnect(unattended.address(), Duration.ofMillis(1), Cause.PEER_UNREACHABLE);
                }
            }
        }
    }

    private static void openAndCloseDevices(String provider) throws Exception {
        try (Loopback devices =
                new Loopback(DeviceOptions.defaults().withProvider(provider).withProgressGroups(2))) {
            devices.connect().client().send(new byte[64]);
        }
    }
}
