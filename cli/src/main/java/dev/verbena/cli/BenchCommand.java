package dev.verbena.cli;

import static java.util.Objects.requireNonNullElse;

import dev.verbena.cli.args.Seconds;
import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.bench.BenchClient;
import dev.verbena.cli.bench.BenchResult;
import dev.verbena.cli.bench.BenchServer;
import dev.verbena.cli.bench.IdleConnections;
import dev.verbena.cli.bench.LocalPeer;
import dev.verbena.cli.bench.Mode;
import dev.verbena.cli.bench.Operation;
import dev.verbena.cli.bench.ResultJson;
import dev.verbena.cli.bench.ResultTable;
import dev.verbena.cli.bench.RunSettings;
import dev.verbena.cli.bench.SweepPage;
import dev.verbena.cli.bench.Timing;
import dev.verbena.cli.bench.Workload;
import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "bench",
        description = {
            "Measures latency and bandwidth, and checks the data.",
            "With no ADDR it starts its own peer: on loopback, or for an adapter at the --bind address. With none of"
                    + " --op, --mode, --size, --depth and --batch it runs a standard set. The default port is "
                    + BenchCommand.DEFAULT_PORT + "."
        },
        customSynopsis = {"verbena bench [ADDR] [OPTIONS]", "       verbena bench --listen ADDR [OPTIONS]"})
final class BenchCommand extends ClientServerCommand {
    static final int DEFAULT_PORT = 18516;

    @Option(names = "--op", paramLabel = "send|write|read", description = "Default: write.")
    private @Nullable Operation operation;

    @Option(names = "--mode", paramLabel = "latency|bandwidth", description = "Default: bandwidth.")
    private @Nullable Mode mode;

    @Option(
            names = "--size",
            paramLabel = "N|all",
            description = "Bytes in a message; all sweeps from 1 to 8m. Default: 64 for latency, 1m for bandwidth.")
    private @Nullable String size;

    @Option(
            names = "--depth",
            paramLabel = "N",
            description = "Requests in flight, for bandwidth. Default: 128, and fewer above 128k.")
    private @Nullable Integer depth;

    @Option(
            names = "--batch",
            paramLabel = "N",
            description = "Requests a doorbell, for bandwidth. Default: half the depth, but no more than make 64k.")
    private @Nullable Integer batch;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            converter = Seconds.class,
            description = "The measured time of each row. Default: 1.")
    private Duration measured = Duration.ofSeconds(1);

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "The time before each measurement. Default: as --seconds, but at most 2.")
    private @Nullable Duration warmUp;

    @Option(names = "--idle", paramLabel = "N", description = "Keeps N idle connections open between the two devices.")
    private int idle;

    @Option(
            names = "--html",
            paramLabel = "FILE",
            description = "With --size all, also writes a page that plots latency and bandwidth against size.")
    private @Nullable Path html;

    @Option(names = LocalPeer.LIFELINE_OPTION, hidden = true)
    private boolean stopAtEndOfInput;

    BenchCommand() {
        super(
                DEFAULT_PORT,
                "--op",
                "--mode",
                "--size",
                "--depth",
                "--batch",
                "--seconds",
                "--warmup",
                "--idle",
                "--html");
    }

    @Override
    void checkOptions() throws IOException {
        checkRange("--idle", idle, 0, IdleConnections.MAX);
        if (html != null && !"all".equals(size)) {
            throw misuse("--html plots against size, so it needs --size all");
        }
        checkPage(html);
        var _ = workloads();
        var _ = timing(warmUp, measured);
        if (mode == Mode.LATENCY && (requireNonNullElse(depth, 1) != 1 || requireNonNullElse(batch, 1) != 1)) {
            err().println("Latency is measured one request at a time, whatever --depth and --batch say.");
        }
    }

    @Override
    void runClient(InetSocketAddress server) throws IOException, InterruptedException {
        measure(server);
    }

    @Override
    void runWithNoAddress() throws IOException, InterruptedException {
        try (LocalPeer local = startLocalPeer(List.of("bench"))) {
            measure(local.address());
        }
    }

    @Override
    void serve(InetSocketAddress local) throws RdmaException {
        if (stopAtEndOfInput) {
            LocalPeer.interruptAtEndOfInput(Thread.currentThread());
        }
        // CRCs are used if either end asks for them, so the server leaves the choice to each client.
        try (Device device =
                Device.at(local.getAddress(), options().deviceOptions().withCrc(false))) {
            new BenchServer(device, err()).serve(local.getPort());
        }
    }

    private List<Workload> workloads() {
        if (operation == null && mode == null && size == null && depth == null && batch == null) {
            return Workload.STANDARD_SET;
        }
        Operation chosen = requireNonNullElse(operation, Operation.WRITE);
        try {
            if (mode != Mode.LATENCY) {
                return sizesOr("1m")
                        .mapToObj(bytes -> Workload.bandwidth(chosen, bytes, depth, batch))
                        .toList();
            }
            return sizesOr("64")
                    .mapToObj(bytes -> Workload.latency(chosen, bytes))
                    .toList();
        } catch (IllegalArgumentException e) {
            throw misuse(Text.describe(e));
        }
    }

    private LongStream sizesOr(String fallback) {
        return "all".equals(size) ? Workload.sweep() : LongStream.of(Sizes.parse(requireNonNullElse(size, fallback)));
    }

    private void measure(InetSocketAddress server) throws IOException, InterruptedException {
        Timing timing = timing(warmUp, measured);
        try (Device device = options().openToward(server)) {
            BenchClient client = new BenchClient(device, server, err());
            client.openIdle(idle);
            RunSettings conditions =
                    new RunSettings(device.info(), server, options().crc(), idle);
            ResultTable table = new ResultTable(out(), conditions);
            List<BenchResult> results = new ArrayList<>();
            for (Workload workload : workloads()) {
                boolean withLatency = options().json() || html != null;
                results.add(
                        withLatency ? client.measureWithLatency(workload, timing) : client.measure(workload, timing));
                if (!options().json()) {
                    table.print(results.getLast());
                }
            }
            if (options().json()) {
                Json.print(out(), ResultJson.of(conditions, results));
            }
            if (html != null) {
                SweepPage.write(html, conditions, results);
            }
        }
    }
}
