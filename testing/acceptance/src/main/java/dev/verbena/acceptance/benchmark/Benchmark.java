package dev.verbena.acceptance.benchmark;

import dev.verbena.acceptance.benchmark.chart.Chart;
import dev.verbena.acceptance.benchmark.chart.Comparison;
import dev.verbena.acceptance.benchmark.measure.Checkout;
import dev.verbena.acceptance.benchmark.measure.Figures;
import dev.verbena.acceptance.benchmark.measure.Report;
import dev.verbena.acceptance.benchmark.measure.Row;
import dev.verbena.acceptance.benchmark.measure.Trial;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** What {@code scripts/benchmark} runs. */
@Command(
        name = "scripts/benchmark",
        description = {
            "Runs Verbena, UCX and a bare JVM socket in turn, each as two processes on this host, and prints"
                    + " the medians and their ratios. Use a machine that has nothing else to do."
        },
        footer = {"", Ucx.HOW_TO_GET},
        sortOptions = false)
public final class Benchmark implements Callable<Integer> {
    @Option(names = "--row", split = ",", paramLabel = "ID", description = "The rows to run. Default: all.")
    private List<String> rowIds = new ArrayList<>();

    @Option(names = "--targets", description = "Runs only the contenders that a target names.")
    private boolean targetsOnly;

    @Option(names = "--runs", paramLabel = "N", description = "Runs of each contender. Default: 5.")
    private int runs = 5;

    @Option(names = "--seconds", paramLabel = "N", description = "The measured time of a run. Default: 2.")
    private double seconds = 2;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "A JVM's time to warm up. Default: 4.")
    private double warmUpSeconds = 4;

    @Option(names = "--ucx", paramLabel = "PATH", description = "A ucx_perftest besides those on the PATH. Repeatable.")
    private List<Path> extraUcx = new ArrayList<>();

    @Option(
            names = "--baseline",
            paramLabel = "DIR",
            description = "Compares with another checkout of Verbena, in place of the peers.")
    private @Nullable Path baseline;

    @Option(names = "--chart", paramLabel = "FILE", description = "Draws the ratios to the peers there, in SVG.")
    private @Nullable Path chartFile;

    @Option(names = "--list", description = "Lists the rows.")
    private boolean list;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this.")
    @SuppressWarnings("UnusedVariable") // picocli reads it
    private boolean help;

    private Benchmark() {}

    public static void main(String[] args) {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
        System.exit(new CommandLine(new Benchmark()).execute(args));
    }

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        PrintWriter progress = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        try {
            return run(out, progress) ? ExitCode.OK : ExitCode.SOFTWARE;
        } catch (IllegalArgumentException | IOException e) {
            progress.println("benchmark: " + e.getMessage());
            return e instanceof IOException ? ExitCode.SOFTWARE : ExitCode.USAGE;
        }
    }

    /** Returns whether every row could be run. */
    private boolean run(PrintWriter out, PrintWriter progress) throws IOException, InterruptedException {
        if (runs < 1 || !(seconds > 0) || !(warmUpSeconds >= 0)) {
            throw new IllegalArgumentException("--runs and --seconds must be more than 0, and --warmup at least 0");
        }
        if (chartFile != null) {
            checkChart(chartFile);
        }
        List<Ucx> builds = Ucx.find(System.getenv().getOrDefault("PATH", ""), extraUcx);
        Path launcher = Path.of(System.getProperty("verbena.checkout", "."), "verbena");
        List<Row> rows = new Rows(launcher, builds).select(rowIds);
        if (targetsOnly) {
            rows = rows.stream()
                    .map(Row::targetsOnly)
                    .filter(row -> !row.ratios().isEmpty())
                    .toList();
        }
        if (list) {
            rows.forEach(row -> out.printf("%-16s%s%n", row.id(), row.title()));
            return true;
        }

        List<String> machine = Machine.describe();
        machine.forEach(out::println);
        if (baseline != null) {
            Checkout other = new Checkout(baseline.toAbsolutePath());
            other.build();
            out.println("Baseline: " + other.root());
            rows = rows.stream().map(row -> row.against(other)).toList();
        } else if (builds.isEmpty()) {
            out.println("No UCX was found, so its figures are left out. " + Ucx.HOW_TO_GET);
        } else {
            builds.forEach(build -> out.println(build.name() + ": " + build.program()));
        }
        Trial.Times times = new Trial.Times(warmUpSeconds, seconds);
        String method = "Medians of " + runs + (runs == 1 ? " run" : " runs") + " of " + times.measuredText() + " s";
        out.println(method + ", with the least and the most in brackets.");
        Chart chart = new Chart(Comparison.ALL);
        List<String> failed = new ArrayList<>();
        for (Row row : rows) {
            out.println();
            try {
                Figures figures = Figures.measure(row, runs, times, progress);
                Report.of(row, figures).forEach(out::println);
                chart.add(row.id(), figures);
            } catch (IOException e) {
                // The other rows are still worth having, as when a baseline lacks a provider.
                out.println(row.title() + " [" + row.id() + "] failed: " + e.getMessage());
                failed.add(row.id());
            }
        }
        if (!failed.isEmpty()) {
            progress.println("benchmark: These rows failed: " + String.join(", ", failed));
        }
        if (chartFile != null) {
            chart.write(
                    chartFile,
                    Stream.concat(Stream.of(method + ", between processes on one host"), machine.stream())
                            .toList());
        }
        return failed.isEmpty();
    }

    /** A run takes an hour, so a chart that cannot be drawn is refused before it. */
    private void checkChart(Path file) {
        if (baseline != null) {
            throw new IllegalArgumentException("--chart shows the peers, which --baseline leaves out");
        }
        Path written = Files.exists(file) ? file : file.toAbsolutePath().resolveSibling(".");
        if (Files.isDirectory(file) || !Files.isWritable(written)) {
            throw new IllegalArgumentException("--chart needs a file that can be written, not " + file);
        }
        if (!rowIds.isEmpty() && Comparison.ALL.stream().map(Comparison::rowId).noneMatch(rowIds::contains)) {
            throw new IllegalArgumentException("--chart shows none of the rows that --row names");
        }
    }
}
