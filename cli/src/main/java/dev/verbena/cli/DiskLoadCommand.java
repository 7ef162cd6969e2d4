package dev.verbena.cli;

import static java.util.Objects.requireNonNullElse;

import dev.verbena.cli.args.Seconds;
import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.args.TargetName;
import dev.verbena.cli.bench.LocalPeer;
import dev.verbena.cli.bench.Timing;
import dev.verbena.cli.disk.DiskLogin;
import dev.verbena.cli.disk.Extent;
import dev.verbena.cli.disk.IoPattern;
import dev.verbena.cli.disk.LoadGenerator;
import dev.verbena.cli.disk.LoadPlan;
import dev.verbena.cli.disk.LoadReport;
import dev.verbena.cli.output.Amounts;
import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.ProgressBar;
import dev.verbena.cli.output.Text;
import dev.verbena.srp.TargetAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "load",
        description = {
            "Loads a disk with reads and writes, and measures their rate and latency.",
            "With no TARGET it starts its own, in memory. A signal ends it early, with the figures so far."
        })
final class DiskLoadCommand extends ExtentCommand {
    private static final int MAX_DEPTH = 4096;
    private static final int MAX_REQUEST_BYTES = 8 << 20;
    private static final long MAX_BYTES_IN_FLIGHT = 1L << 30;
    private static final long DEFAULT_MEMORY = 256L << 20;

    @Parameters(
            arity = "0..1",
            paramLabel = "TARGET",
            converter = TargetName.Converter.class,
            description = TARGET_HELP)
    private @Nullable TargetName target;

    @Option(
            names = "--rw",
            paramLabel = "MIX",
            description = "read, write, rw, randread, randwrite or randrw. Default: randread.")
    private IoPattern mix = IoPattern.RANDREAD;

    @Option(
            names = "--read-percent",
            paramLabel = "N",
            description = "The share of reads in rw and randrw. Default: 50.")
    private @Nullable Integer readPercent;

    @Option(
            names = "--bs",
            paramLabel = "SIZE",
            converter = Sizes.Converter.class,
            description = "Bytes in a request. Default: 4k.")
    private long size = 4096;

    @Option(names = "--depth", paramLabel = "N", description = "Requests in flight. Default: 32.")
    private int depth = 32;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            converter = Seconds.class,
            description = "The measured time. Default: 5.")
    private Duration measured = Duration.ofSeconds(5);

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "The time before it. Default: as --seconds, but at most 2.")
    private @Nullable Duration warmUp;

    @Option(
            names = "--verify",
            description =
                    "Stamps each block that it writes, checks each that it reads, and at the end reads back all that it wrote.")
    private boolean verify;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = Sizes.Converter.class,
            description = "The size of its own target's disk. Default: 256m.")
    private @Nullable Long memory;

    @Option(names = "--yes", description = "Overwrites a TARGET's data without asking.")
    private boolean yes;

    @Override
    public Integer call() throws IOException, InterruptedException {
        LoadPlan plan = plan();
        Timing timing = timing(warmUp, measured);
        if (target == null) {
            try (LocalPeer peer = startOwnTarget()) {
                run(new TargetName.Line(TargetAddress.of(peer.address())), plan, timing);
            }
        } else if (memory != null) {
            throw misuse("--memory sizes the load's own target, and cannot go with a TARGET");
        } else {
            checkCanConfirm(yes || !plan.writes());
            run(target, plan, timing);
        }
        return ExitCode.OK;
    }

    private LoadPlan plan() {
        checkRange("--bs", size, 512, MAX_REQUEST_BYTES);
        checkRange("--depth", depth, 1, Math.min(MAX_DEPTH, MAX_BYTES_IN_FLIGHT / size));
        if (readPercent != null && !mix.goesBothWays()) {
            throw misuse("--read-percent is for --rw rw and --rw randrw");
        }
        int percent = requireNonNullElse(readPercent, mix.readPercent());
        checkRange("--read-percent", percent, 0, 100);
        return new LoadPlan(mix, percent, (int) size, depth, verify);
    }

    private LocalPeer startOwnTarget() throws IOException {
        checkProviderOptions();
        if (hasOtherAddresses()) {
            throw misuse("--also needs a TARGET");
        }
        List<String> server = new ArrayList<>(List.of(
                "target", "--memory", requireNonNullElse(memory, DEFAULT_MEMORY).toString()));
        if (!options().crc()) {
            server.add("--no-crc");
        }
        return startLocalPeer(server);
    }

    private void run(TargetName name, LoadPlan plan, Timing timing) throws IOException, InterruptedException {
        boolean ownTarget = target == null;
        try (DiskLogin session = logIn(name)) {
            Extent extent = fit(plan, extent(session));
            if (plan.writes()) {
                confirmOverwrite(session, extent, yes || ownTarget);
            }
            LoadReport report;
            try (ProgressBar bar = ProgressBar.on(err());
                    LoadGenerator load = new LoadGenerator(plan, extent, bar)) {
                if (ownTarget && verify && plan.readPercent() > 0) {
                    load.fill();
                }
                report = new LoadReport(load, load.run(timing), session.initiator());
            }
            if (options().json()) {
                Json.print(out(), report.json(options().provider()));
            } else {
                report.lines().forEach(out()::println);
            }
        }
    }

    private Extent fit(LoadPlan plan, Extent asked) {
        try {
            Extent extent = plan.fit(asked);
            if (asked.length() - extent.length() >= size) {
                err().println("--verify keeps track of " + Amounts.bytes(extent.length())
                        + " at this --bs, so only that much is loaded.");
            }
            return extent;
        } catch (IllegalArgumentException e) {
            throw misuse(Text.describe(e));
        }
    }
}
