package dev.verbena.cli.bench;

import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.support.Addresses;
import java.util.List;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The results as scripts read them. */
public final class ResultJson {
    private ResultJson() {}

    public static ObjectNode of(RunSettings conditions, List<BenchResult> results) {
        ObjectNode root = Json.object()
                .put("provider", conditions.device().provider())
                .put("peer", Addresses.format(conditions.server()))
                .put("idle_connections", conditions.idleConnections());
        conditions.crc().ifPresent(on -> root.put("crc", on));
        ArrayNode rows = root.putArray("results");
        results.forEach(result -> describe(result, rows.addObject()));
        return root;
    }

    private static void describe(BenchResult result, ObjectNode row) {
        Workload workload = result.workload();
        row.put("op", Text.lowerCase(workload.operation()))
                .put("mode", Text.lowerCase(workload.mode()))
                .put("size", workload.size())
                .put("depth", workload.depth())
                .put("batch", workload.batch())
                .put("ops", result.operations())
                .put("seconds", Json.rounded(result.seconds()))
                .put("ops_per_s", Json.rounded(result.operationsPerSecond()))
                .put("mib_per_s", Json.rounded(result.mibPerSecond()));
        LatencySummary latency = result.latency();
        if (latency != null) {
            latency.addTo(row);
        }
        row.put("allocated_bytes_per_op", Json.rounded(result.allocatedPerOperation()))
                .put("peer_allocated_bytes_per_op", Json.rounded(result.peerAllocatedPerOperation()));
    }
}
