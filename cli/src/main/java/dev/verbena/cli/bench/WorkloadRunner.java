package dev.verbena.cli.bench;

import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.HdrHistogram.Histogram;

/**
 * Runs one workload at the client, in rounds. Each round has its own data pattern, which the receiver checks after the
 * timing has stopped. Only the last round is reported: the earlier ones warm up both JVMs.
 */
final class WorkloadRunner {
    // The warm-up has many short rounds, so that the JIT also compiles the code that begins and ends a round.
    private static final Duration WARM_UP_ROUND = Duration.ofMillis(20);
    private static final long SLOWEST_NANOS = Duration.ofMinutes(10).toNanos();
    private static final int BYTES_BETWEEN_CLOCK_READS = 1 << 20;
    private static final int REQUESTS_BETWEEN_CLOCK_READS = 256;

    private final BenchConnection connection;
    private final MessageBuffers buffers;
    private final Workload workload;
    private final Histogram trips = new Histogram(SLOWEST_NANOS, 3);
    private int round;
    private long sends;
    private byte flag;

    WorkloadRunner(BenchConnection connection, Workload workload) {
        this.connection = connection;
        this.workload = workload;
        buffers = connection.buffers();
    }

    static Duration longestRound(Timing timing) {
        return Collections.max(List.of(timing.measured(), WARM_UP_ROUND));
    }

    BenchResult measure(Timing timing) throws IOException, InterruptedException {
        long warmAt = System.nanoTime() + timing.warmUp().toNanos();
        for (long left = timing.warmUp().toNanos(); left > 0; left = warmAt - System.nanoTime()) {
            var _ = runRound(Math.min(left, WARM_UP_ROUND.toNanos()));
        }
        return runRound(timing.measured().toNanos());
    }

    private BenchResult runRound(long nanos) throws IOException, InterruptedException {
        buffers.fillSource(round);
        trips.reset();

        long allocatedBefore = HeapAllocation.bytesSoFar();
        long start = System.nanoTime();
        long operations = workload.mode() == Mode.LATENCY ? timeEach(start + nanos) : stream(start + nanos);
        long elapsed = System.nanoTime() - start;
        long allocated = HeapAllocation.bytesSoFar() - allocatedBefore;

        RoundReport report = checkData(operations);
        round++;
        LatencySummary latency =
                workload.mode() == Mode.LATENCY ? LatencySummary.of(trips, workload.isPingPong() ? 2 : 1) : null;
        return new BenchResult(workload, operations, elapsed, latency, allocated, report.allocatedBytes());
    }

    /** Reads the clock once for each round trip: the end of one is the start of the next. */
    private long timeEach(long end) throws RdmaException, InterruptedException {
        long now = System.nanoTime();
        do {
            long start = now;
            makeTrip();
            now = System.nanoTime();
            trips.recordValue(Math.min(now - start, SLOWEST_NANOS));
        } while (now - end < 0);
        return trips.getTotalCount();
    }

    private void makeTrip() throws RdmaException, InterruptedException {
        switch (workload.operation()) {
            case SEND -> {
                long answered = connection.messages();
                connection.postData(1);
                connection.replenish();
                while (connection.messages() == answered) {
                    connection.poll();
                }
            }
            case WRITE -> {
                connection.postDataAndFlag(++flag);
                while (buffers.flag() != flag) {
                    connection.poll();
                }
            }
            case READ -> {
                connection.postData(1);
                connection.awaitCompletions();
            }
        }
    }

    private long stream(long end) throws RdmaException, InterruptedException {
        int requests = Math.clamp(BYTES_BETWEEN_CLOCK_READS / workload.size(), 1, REQUESTS_BETWEEN_CLOCK_READS);
        int doorbells = Math.ceilDiv(requests, workload.batch());
        long operations = 0;
        do {
            postBatches(doorbells);
            operations += (long) doorbells * workload.batch();
        } while (System.nanoTime() - end < 0);
        connection.awaitDelivery();
        return operations;
    }

    private void postBatches(int doorbells) throws RdmaException, InterruptedException {
        int batch = workload.batch();
        for (int i = 0; i < doorbells; i++) {
            while (connection.inFlight() + batch > workload.depth()) {
                connection.poll();
            }
            takeCredits(batch);
            connection.postData(batch);
        }
    }

    private void takeCredits(int count) throws RdmaException, InterruptedException {
        if (workload.needsCredits()) {
            sends += count;
            while (sends > workload.serverReceives() + connection.signals() * workload.creditsInASignal()) {
                connection.poll();
            }
            // The server grants more credits in zero-length Sends, and each of those needs a posted receive.
            connection.replenish();
        }
    }

    private RoundReport checkData(long operations) throws IOException, InterruptedException {
        // The data is checked first, since the server's report will overwrite the same buffer.
        failIfWrong("from", buffers.firstWrongByte(round));

        long messages = connection.messages();
        takeCredits(1);
        connection.replenish();
        connection.postSignal();
        while (connection.messages() == messages) {
            connection.poll();
        }
        connection.awaitCompletions();
        RoundReport report = RoundReport.readFrom(buffers.sink.memory());

        failIfWrong("at", report.firstWrongByte());
        long sentBytes = workload.operation() == Operation.SEND ? operations * workload.size() : 0;
        if (report.sentBytes() != sentBytes) {
            throw new IOException(
                    "The server received " + report.sentBytes() + " bytes, but " + sentBytes + " were sent");
        }
        return report;
    }

    private void failIfWrong(String preposition, long firstWrongByte) throws IOException {
        if (firstWrongByte != -1) {
            throw new IOException("Wrong data arrived " + preposition + " the server: byte " + firstWrongByte + " of a "
                    + Text.lowerCase(workload.operation()) + " of " + Sizes.format(workload.size())
                    + " is not what was sent");
        }
    }
}
