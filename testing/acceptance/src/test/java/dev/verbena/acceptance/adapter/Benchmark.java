package dev.verbena.acceptance.adapter;

import dev.verbena.cli.Verbena;
import dev.verbena.cli.bench.Workload;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.Inet4Address;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/** Runs the standard set of {@code verbena bench} through the adapter, and puts its figures in the report. */
record Benchmark(Children children, Report report, Evidence evidence, Adapter adapter, Options options) {
    private static final String ON_THIS_HOST = "Benchmark on this host";

    /** Both ends are on the adapter, and perftest then repeats each row. */
    void runOnThisHost() throws IOException, StoppedException {
        List<BenchRow> rows = run(ON_THIS_HOST, List.of());
        if (rows.isEmpty()) {
            return;
        }
        if (Runtime.getRuntime().availableProcessors() < 2) {
            report.note("The benchmark's two ends share one core, so its figures mostly measure the scheduler.");
        }
        if (options.noPerftest) {
            return;
        }
        if (!Perftest.isInstalled()) {
            report.note("perftest is not installed, so there are no figures to compare with.");
        } else if (adapter.address() instanceof Inet4Address) {
            compareWithPerftest(rows);
        } else {
            report.note("perftest is run only over IPv4, so there are no figures to compare with.");
        }
    }

    void runAgainst(String peer) throws IOException, StoppedException {
        var _ = run("Benchmark against " + peer, List.of("--", peer));
    }

    private List<BenchRow> run(String title, List<String> server) throws IOException, StoppedException {
        String seconds = BigDecimal.valueOf(options.measured.toNanos(), 9).toPlainString();
        List<String> words = new ArrayList<>(List.of("bench", "--json", "--verbose", "--seconds", seconds));
        words.addAll(List.of("--provider", AdapterProbe.PROVIDER, "--bind", adapter.addressText()));
        words.addAll(server);
        try (Child bench = children.startJava(Verbena.class, List.of(), words.toArray(String[]::new))) {
            boolean ended = bench.await(deadline(Workload.STANDARD_SET.size()));
            evidence.collect(bench, title);
            String output = bench.output();
            report.attach(title + ": messages", bench.errors());
            if (!ended || bench.status() != 0) {
                String why = ended
                        ? "ended with status " + bench.status() + ". " + firstLine(bench.errors())
                        : "did not end in time.";
                report.failure(title + ": it " + why);
                return List.of();
            }
            // A user's flags, such as one for a flight recording, can make the JVM print too.
            String json = output.substring(output.indexOf('{'), output.lastIndexOf('}') + 1);
            report.attach(title + ": JSON", json);
            List<BenchRow> rows = BenchRow.parse(json);
            tabulate(title, rows, List.of());
            return rows;
        }
    }

    private static String firstLine(String text) {
        return text.lines().findFirst().orElse("");
    }

    /** Besides its measured time, a row has a warm-up and a latency run. */
    private Duration deadline(int rows) {
        return options.timeout.plus(
                options.measured.multipliedBy(4).plusSeconds(10).multipliedBy(rows));
    }

    /** A failure of perftest is only noted, since it is not Verbena's. */
    private void compareWithPerftest(List<BenchRow> rows) throws StoppedException {
        Perftest perftest = new Perftest(children, adapter, deadline(1));
        List<OptionalDouble> figures = new ArrayList<>();
        for (BenchRow row : rows) {
            figures.add(perftest.measure(row));
            tabulate(ON_THIS_HOST, rows, figures);
            report.attach("perftest", perftest.log());
        }
        if (figures.contains(OptionalDouble.empty())) {
            report.note("perftest gave no figure for some rows. Its section has what it printed.");
        }
    }

    private void tabulate(String title, List<BenchRow> rows, List<OptionalDouble> perftest) {
        List<String> lines = new ArrayList<>(List.of(BenchRow.heading()));
        for (int i = 0; i < rows.size(); i++) {
            lines.add(rows.get(i).beside(i < perftest.size() ? perftest.get(i) : OptionalDouble.empty()));
        }
        report.table(title, String.join("\n", lines));
    }
}
