package dev.verbena.cli.bench;

import org.HdrHistogram.Histogram;

/** The times of single requests, in microseconds. */
public record Latency(double p50, double p99, double p999, double mean) {
    /** From trips in nanoseconds, each of which was so many requests, one after another. */
    static Latency of(Histogram trips, int requestsInATrip) {
        double scale = 1e3 * requestsInATrip;
        return new Latency(
                trips.getValueAtPercentile(50) / scale,
                trips.getValueAtPercentile(99) / scale,
                trips.getValueAtPercentile(99.9) / scale,
                trips.getMean() / scale);
    }
}
