package dev.verbena.acceptance.adapter;

import dev.verbena.cli.args.Sizes;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One result of {@code verbena bench}.
 *
 * @param figure the mean latency in microseconds, or the bandwidth in MiB/s
 */
record BenchRow(String operation, String mode, long size, int depth, int batch, long operations, double figure) {
    private static final String COLUMNS = "%-6s %-10s %6s  %-8s %11s %11s %6s";

    static List<BenchRow> parse(String json) {
        return JsonMapper.shared()
                .readTree(json)
                .required("results")
                .valueStream()
                .map(BenchRow::of)
                .toList();
    }

    private static BenchRow of(JsonNode row) {
        String mode = row.required("mode").asString();
        return new BenchRow(
                row.required("op").asString(),
                mode,
                row.required("size").asLong(),
                row.required("depth").asInt(),
                row.required("batch").asInt(),
                row.required("ops").asLong(),
                row.requiredAt(mode.equals("latency") ? "/latency_us/mean" : "/mib_per_s")
                        .asDouble());
    }

    boolean isLatency() {
        return mode.equals("latency");
    }

    static String heading() {
        return COLUMNS.formatted("op", "mode", "size", "unit", "Verbena", "perftest", "ratio");
    }

    /** The row of the table, with Verbena's figure divided by perftest's. */
    String beside(OptionalDouble perftest) {
        return COLUMNS.formatted(
                operation,
                mode,
                Sizes.format(size),
                isLatency() ? "mean us" : "MiB/s",
                format(figure),
                perftest.isPresent() ? format(perftest.getAsDouble()) : "-",
                perftest.isPresent() ? format(figure / perftest.getAsDouble()) : "-");
    }

    private static String format(double value) {
        return String.format(Locale.ROOT, "%,.2f", value);
    }
}
