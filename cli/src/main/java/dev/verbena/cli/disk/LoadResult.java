package dev.verbena.cli.disk;

import dev.verbena.cli.bench.LatencySummary;

/**
 * What a load measured.
 *
 * @param allocatedBytes on all the threads of this process, while the clock ran
 */
public record LoadResult(long reads, long writes, long nanos, LatencySummary latency, long allocatedBytes) {
    long operations() {
        return reads + writes;
    }

    double seconds() {
        return nanos / 1e9;
    }

    double operationsPerSecond() {
        return operations() / seconds();
    }
}
