package dev.verbena.cli.bench;

import org.jspecify.annotations.Nullable;

/**
 * The result of measuring one workload.
 *
 * @param operations the client's requests; a ping-pong counts as one
 * @param allocatedBytes on all the threads of this process, while the clock ran
 * @param peerAllocatedBytes the same for the server's process
 */
public record BenchResult(
        Workload workload,
        long operations,
        long nanos,
        @Nullable LatencySummary latency,
        long allocatedBytes,
        long peerAllocatedBytes) {

    BenchResult withLatency(@Nullable LatencySummary measured) {
        return new BenchResult(workload, operations, nanos, measured, allocatedBytes, peerAllocatedBytes);
    }

    double seconds() {
        return nanos / 1e9;
    }

    double operationsPerSecond() {
        return operations / seconds();
    }

    double mibPerSecond() {
        return operationsPerSecond() * workload.size() / (1 << 20);
    }

    double allocatedPerOperation() {
        return (double) allocatedBytes / operations;
    }

    double peerAllocatedPerOperation() {
        return (double) peerAllocatedBytes / operations;
    }
}
