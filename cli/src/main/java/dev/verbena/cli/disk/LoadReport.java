package dev.verbena.cli.disk;

import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.args.TargetName;
import dev.verbena.cli.bench.LatencySummary;
import dev.verbena.cli.output.Amounts;
import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.Text;
import dev.verbena.srp.client.SrpInitiator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Formats the result of a load as text or JSON. */
public record LoadReport(LoadGenerator load, LoadResult result, SrpInitiator initiator) {
    public ObjectNode json(String provider) {
        LoadPlan plan = load.plan();
        Extent extent = load.extent();
        ObjectNode root = Json.object()
                .put("provider", provider)
                .put("target", TargetName.format(initiator.address()))
                .put("lun", extent.disk().lun())
                .put("offset", extent.offset())
                .put("length", extent.length());
        ObjectNode row = root.putArray("results")
                .addObject()
                .put("op", Text.lowerCase(plan.mix()))
                .put("size", plan.size())
                .put("depth", plan.depth())
                .put("ops", result.operations())
                .put("reads", result.reads())
                .put("writes", result.writes())
                .put("seconds", Json.rounded(result.seconds()))
                .put("ops_per_s", Json.rounded(result.operationsPerSecond()))
                .put("mib_per_s", Json.rounded(mibPerSecond()));
        result.latency().addTo(row);
        row.put("allocated_bytes_per_op", Json.rounded((double) result.allocatedBytes() / result.operations()));
        BlockVerifier verifier = load.verifier();
        if (verifier != null) {
            root.putObject("verify")
                    .put("checked_blocks", verifier.checkedBlocks())
                    .put("unstamped_blocks", verifier.unstampedBlocks());
        }
        ObjectNode counters = root.putObject("counters");
        new TreeMap<>(initiator.counters()).forEach(counters::put);
        return root;
    }

    public List<String> lines() {
        LoadPlan plan = load.plan();
        LatencySummary latency = result.latency();
        List<String> lines = new ArrayList<>();
        lines.add(String.format(
                Locale.ROOT,
                "%s of %s at depth %d, over %s of LUN %d, for %.1f s",
                Text.lowerCase(plan.mix()),
                Sizes.format(plan.size()),
                plan.depth(),
                Amounts.bytes(load.extent().length()),
                load.extent().disk().lun(),
                result.seconds()));
        lines.add(String.format(
                Locale.ROOT,
                "  rate       %,.0f IOPS, %,.1f MiB/s (%s, %s)",
                result.operationsPerSecond(),
                mibPerSecond(),
                Text.count(result.reads(), "read"),
                Text.count(result.writes(), "write")));
        lines.add(String.format(
                Locale.ROOT,
                "  latency    p50 %,.1f us, p99 %,.1f us, p99.9 %,.1f us, mean %,.1f us",
                latency.p50(),
                latency.p99(),
                latency.p999(),
                latency.mean()));
        BlockVerifier verifier = load.verifier();
        if (verifier != null) {
            long unstamped = verifier.unstampedBlocks();
            lines.add("  verified   " + Text.count(verifier.checkedBlocks(), "block")
                    + (unstamped == 0 ? "" : "; " + Text.count(unstamped, "more block") + " had no stamp to check"));
        }
        String recoveries = new TreeMap<>(initiator.counters())
                .entrySet().stream()
                        .filter(counter -> counter.getValue() > 0)
                        .map(counter -> counter.getKey() + " " + counter.getValue())
                        .collect(Collectors.joining(", "));
        if (!recoveries.isEmpty()) {
            lines.add("  recovered  " + recoveries);
        }
        return lines;
    }

    private double mibPerSecond() {
        return result.operationsPerSecond() * load.plan().size() / (1 << 20);
    }
}
