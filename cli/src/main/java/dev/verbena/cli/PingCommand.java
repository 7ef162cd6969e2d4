package dev.verbena.cli;

import static java.util.Objects.requireNonNullElse;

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
import picocli.CommandLine.Option;

@Command(
        name = "ping",
        description = {
            "Checks a path with RDMA Reads and Writes. The other end may be Linux's rping.",
            "The default port is " + PingCommand.DEFAULT_PORT + "."
        },
        customSynopsis = {
            "verbena ping ADDR [--count N] [--size N] [OPTIONS]",
            "       verbena ping --listen ADDR [--size N] [OPTIONS]"
        })
final class PingCommand extends ClientServerCommand {
    static final int DEFAULT_PORT = 7174;
    private static final int DEFAULT_BYTES = 64;
    private static final int DEFAULT_SERVER_BYTES = 1 << 20;
    private static final int MAX_BYTES = 64 << 20;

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

    PingCommand() {
        super(DEFAULT_PORT, "--count", "--interval", "--quiet");
    }

    @Override
    void checkOptions() {
        if (timeout != null && timeout.isZero()) {
            throw misuse("--timeout must be more than 0");
        }
        checkRange("--count", count, 0, Long.MAX_VALUE);
        checkRange("--size", requireNonNullElse(size, 1L), 1, MAX_BYTES);
    }

    private int bytesOr(long fallback) {
        return requireNonNullElse(size, fallback).intValue();
    }

    @Override
    void serve(InetSocketAddress local) throws RdmaException {
        int maxBytes = bytesOr(DEFAULT_SERVER_BYTES);
        try (Device device = Device.at(local.getAddress(), options().deviceOptions())) {
            new PingServer(device, maxBytes, requireNonNullElse(timeout, Duration.ofSeconds(60)), err())
                    .serve(local.getPort());
        }
    }

    @Override
    void runClient(InetSocketAddress server) throws IOException, InterruptedException {
        int bytes = bytesOr(DEFAULT_BYTES);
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
