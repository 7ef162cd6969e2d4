package dev.verbena.cli.bench;

import dev.verbena.cli.output.Json;
import org.HdrHistogram.Histogram;
import tools.jackson.databind.node.ObjectNode;

/** Percentiles and the mean of the latency of one request, in microseconds. */
public record LatencySummary(double p50, double p99, double p999, double mean) {
    /** Summarises round trips in nanoseconds, each of which was {@code requestsInATrip} requests in sequence. */
    public static LatencySummary of(Histogram trips, int requestsInATrip) {
        double scale = 1e3 * requestsInATrip;
        return new LatencySummary(
                trips.getValueAtPercentile(50) / scale,
                trips.getValueAtPercentile(99) / scale,
                trips.getValueAtPercentile(99.9) / scale,
                trips.getMean() / scale);
    }

    public void addTo(ObjectNode row) {
        row.putObject("latency_us")
                .put("p50", Json.rounded(p50))
                .put("p99", Json.rounded(p99))
                .put("p999", Json.rounded(p999))
                .put("mean", Json.rounded(mean));
    }
}
