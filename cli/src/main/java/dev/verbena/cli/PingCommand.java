package dev.verbena.cli;

import static java.util.Objects.requireNonNullElse;

import dev.verbena.cli.args.Address;
import dev.verbena.cli.args.Seconds;
import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.output.Json;
import dev.verbena.cli.ping.PingClient;
import dev.verbena.cli.ping.PingServer;
import dev.verbena.cli.ping.RoundTrips;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "ping",
        description = "Checks a path with RDMA Reads and Writes. The other end may be Linux's rping.",
        customSynopsis = {
            "verbena ping ADDR [--count N] [--size N] [OPTIONS]",
            "       verbena ping --listen ADDR [--size N] [OPTIONS]"
        })
final class PingCommand extends Subcommand {
    private static final int DEFAULT_PORT = 7174;
    private static final int DEFAULT_BYTES = 64;
    private static final int DEFAULT_SERVER_BYTES = 1 << 20;
    private static final int MAX_BYTES = 64 << 20;

    @Parameters(
            arity = "0..1",
            paramLabel = "ADDR",
            converter = Address.Converter.class,
            description = "The server: HOST, HOST:PORT or [IPV6]:PORT. The default port is " + DEFAULT_PORT + ".")
    private @Nullable Address peer;

    @Option(
            names = "--listen",
            paramLabel = "ADDR",
            converter = Address.Converter.class,
            description = "Serves callers until stopped. :PORT means loopback.")
    private @Nullable Address listen;

    @Option(names = "--count", paramLabel = "N", description = "Rounds, or 0 to go on until stopped. Default: 5.")
    private long count = 5;

    @Option(
            names = "--size",
            paramLabel = "N",
            converter = Sizes.Converter.class,
            description = "Bytes in a round (default: 64). For a server, the most that it allows (default: 1m).")
    private @Nullable Long size;

    @Option(
            names = "--interval",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "The pause between rounds. Default: 0.")
    private Duration interval = Duration.ZERO;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "How long to wait for the other end. Default: 10, and 60 for a server.")
    private @Nullable Duration timeout;

    @Option(names = "--quiet", description = "Prints only the summary.")
    private boolean quiet;

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkCrcOption();
        if (timeout != null && timeout.isZero()) {
            throw misuse("--timeout must be more than 0");
        }
        if (listen != null) {
            serve(listen);
        } else if (peer != null) {
            ping(peer);
        } else {
            throw misuse("Give an address to call, or --listen ADDR");
        }
        return ExitCode.OK;
    }

    private int bytesOr(long fallback) {
        long bytes = requireNonNullElse(size, fallback);
        checkRange("--size", bytes, 1, MAX_BYTES);
        return (int) bytes;
    }

    private void serve(Address address) throws RdmaException {
        checkServer(peer, "--count", "--interval", "--quiet");
        int maxBytes = bytesOr(DEFAULT_SERVER_BYTES);
        InetSocketAddress local = address.resolve(DEFAULT_PORT);
        try (Device device = Device.at(local.getAddress(), options().deviceOptions())) {
            new PingServer(device, maxBytes, requireNonNullElse(timeout, Duration.ofSeconds(60)), err())
                    .serve(local.getPort());
        }
    }

    private void ping(Address address) throws IOException, InterruptedException {
        checkRange("--count", count, 0, Long.MAX_VALUE);
        int bytes = bytesOr(DEFAULT_BYTES);
        InetSocketAddress server = resolvePeer(address, DEFAULT_PORT);
        RoundTrips trips = new RoundTrips(server, bytes);
        try (Device device = options().openToward(server)) {
            PingClient client = new PingClient(device, bytes, requireNonNullElse(timeout, Duration.ofSeconds(10)));
            client.connect(server);
            runRounds(client, trips);
        }
        if (options().json()) {
            Json.print(out(), trips.json());
        } else {
            trips.printSummary(out());
        }
    }

    private void runRounds(PingClient client, RoundTrips trips) throws IOException, InterruptedException {
        try {
            for (long round = 0; count == 0 || round < count; round++) {
                Thread.sleep(round == 0 ? Duration.ZERO : interval);
                long nanos = client.round(round);
                trips.add(nanos);
                if (!quiet && !options().json()) {
                    trips.printRound(out(), round, nanos);
                }
            }
        } catch (InterruptedException stopped) {
            // As with ping, a signal is a way to ask for the summary.
            if (trips.isEmpty()) {
                throw stopped;
            }
        }
    }
}
