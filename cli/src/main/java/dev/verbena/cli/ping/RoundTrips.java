package dev.verbena.cli.ping;

import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.support.Addresses;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.util.Locale;
import org.HdrHistogram.Histogram;
import tools.jackson.databind.node.ObjectNode;

/** The times of a ping's rounds, and how they are printed. */
public final class RoundTrips {
    private final String server;
    private final int bytes;
    private final Histogram nanos = new Histogram(3);

    public RoundTrips(InetSocketAddress server, int bytes) {
        this.server = Addresses.format(server);
        this.bytes = bytes;
    }

    public void add(long roundNanos) {
        nanos.recordValue(roundNanos);
    }

    public boolean isEmpty() {
        return nanos.getTotalCount() == 0;
    }

    public void printRound(PrintWriter out, long round, long roundNanos) {
        out.printf(Locale.ROOT, "%d bytes from %s: round=%d time=%.3f ms%n", bytes, server, round, roundNanos / 1e6);
        out.flush();
    }

    public void printSummary(PrintWriter out) {
        out.printf("%s of %d bytes with %s, data checked%n", Text.count(nanos.getTotalCount(), "round"), bytes, server);
        out.printf(
                Locale.ROOT,
                "round trip min/median/mean/max = %.3f/%.3f/%.3f/%.3f ms%n",
                nanos.getMinValue() / 1e6,
                nanos.getValueAtPercentile(50) / 1e6,
                nanos.getMean() / 1e6,
                nanos.getMaxValue() / 1e6);
    }

    public ObjectNode json() {
        ObjectNode root = Json.object().put("peer", server).put("size", bytes).put("rounds", nanos.getTotalCount());
        root.putObject("round_trip_us")
                .put("min", micros(nanos.getMinValue()))
                .put("p50", micros(nanos.getValueAtPercentile(50)))
                .put("mean", Json.rounded(nanos.getMean() / 1e3))
                .put("p99", micros(nanos.getValueAtPercentile(99)))
                .put("max", micros(nanos.getMaxValue()));
        return root;
    }

    private static double micros(long nanos) {
        return Json.rounded(nanos / 1e3);
    }
}
