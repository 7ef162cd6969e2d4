package dev.verbena.cli.bench;

import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.output.Text;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** A column of the table of results, on a terminal or a page. A negative width aligns it to the left. */
record ResultColumn(String heading, int width, Function<BenchResult, String> cell) {
    static final List<ResultColumn> ALL = List.of(
            new ResultColumn(
                    "op", -6, result -> Text.lowerCase(result.workload().operation())),
            new ResultColumn(
                    "mode", -9, result -> Text.lowerCase(result.workload().mode())),
            new ResultColumn("size", 8, result -> Sizes.format(result.workload().size())),
            new ResultColumn(
                    "depth", 6, result -> Integer.toString(result.workload().depth())),
            new ResultColumn(
                    "batch", 6, result -> Integer.toString(result.workload().batch())),
            new ResultColumn("ops/s", 12, result -> number(result.operationsPerSecond(), 0)),
            new ResultColumn("MiB/s", 10, result -> number(result.mibPerSecond(), 1)),
            latency("p50 us", LatencySummary::p50),
            latency("p99 us", LatencySummary::p99),
            latency("p99.9 us", LatencySummary::p999),
            new ResultColumn("alloc B/op", 11, result -> number(result.allocatedPerOperation(), 2)));

    private static ResultColumn latency(String heading, ToDoubleFunction<LatencySummary> percentile) {
        return new ResultColumn(heading, 9, result -> {
            LatencySummary latency = result.latency();
            return latency == null ? "-" : number(percentile.applyAsDouble(latency), 2);
        });
    }

    static String number(double value, int decimals) {
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }
}
