package dev.verbena.cli.bench;

import static java.util.Objects.requireNonNull;

import dev.verbena.cli.output.HtmlPage;
import dev.verbena.cli.output.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jsoup.nodes.Element;

/** An HTML page for a sweep over message sizes: plots of latency and bandwidth, and a table of all results. */
public final class SweepPage {
    private SweepPage() {}

    /** Every result must have a latency. */
    public static void write(Path file, RunSettings conditions, List<BenchResult> sweep) throws IOException {
        Workload first = sweep.getFirst().workload();
        HtmlPage page =
                new HtmlPage("RDMA " + Text.lowerCase(first.operation()) + "s by size", SweepPage.class, "sweep.css");
        page.body().appendElement("p").text(conditions.describe() + ". " + machine());
        List<Long> sizes =
                sweep.stream().map(result -> result.workload().size()).toList();

        String trip = first.operation() == Operation.READ ? "The whole operation" : "Half a ping-pong";
        Plot latency = new Plot("Latency", "µs", sizes, Plot.Scale.LOGARITHMIC);
        latency.add(
                "p99", values(sweep, result -> requireNonNull(result.latency()).p99()));
        latency.add(
                "p50", values(sweep, result -> requireNonNull(result.latency()).p50()));
        latency.draw(page.body(), trip + ", one request at a time.");

        Plot bandwidth = new Plot("Bandwidth", "MiB/s", sizes, Plot.Scale.LINEAR);
        bandwidth.add("rate", values(sweep, BenchResult::mibPerSecond));
        bandwidth.draw(
                page.body(),
                first.mode() == Mode.LATENCY ? "One request at a time." : "A stream, at the depth in the table.");

        table(page.body(), sweep);
        page.write(file);
    }

    private static String machine() {
        return "This end: %s %s, %s, Java %s."
                .formatted(
                        System.getProperty("os.name"),
                        System.getProperty("os.arch"),
                        Text.count(Runtime.getRuntime().availableProcessors(), "core"),
                        System.getProperty("java.version"));
    }

    private static double[] values(List<BenchResult> sweep, ToDoubleFunction<BenchResult> figure) {
        return sweep.stream().mapToDouble(figure).toArray();
    }

    private static void table(Element body, List<BenchResult> sweep) {
        body.appendElement("h2").text("Figures");
        Element table = body.appendElement("div").addClass("figures").appendElement("table");
        Element headings = table.appendElement("tr");
        ResultColumn.ALL.forEach(column -> headings.appendElement("th").text(column.heading()));
        for (BenchResult result : sweep) {
            Element row = table.appendElement("tr");
            ResultColumn.ALL.forEach(
                    column -> row.appendElement("td").text(column.cell().apply(result)));
        }
    }
}
