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
 * The client's side of one row. It works in rounds, each with a pattern of its own, which the receiving end checks
 * once the clock has stopped. The last round is the one that counts; those before it warm both JVMs up.
 */
final class Requester {
    // Many short rounds, so that the compiler has seen a round begin and end before the one that counts.
    private static final Duration WARM_UP_ROUND = Duration.ofMillis(20);
    private static final long SLOWEST_NANOS = Duration.ofMinutes(10).toNanos();
    private static final int BYTES_BETWEEN_CLOCK_READS = 1 << 20;
    private static final int REQUESTS_BETWEEN_CLOCK_READS = 256;

    private final Link link;
    private final Buffers buffers;
    private final Workload workload;
    private final Histogram trips = new Histogram(SLOWEST_NANOS, 3);
    private int round;
    private long sends;
    private byte flag;

    Requester(Link link, Workload workload) {
        this.link = link;
        this.workload = workload;
        buffers = link.buffers();
    }

    static Duration longestRound(Timing timing) {
        return Collections.max(List.of(timing.measured(), WARM_UP_ROUND));
    }

    Result measure(Timing timing) throws IOException, InterruptedException {
        long warmAt = System.nanoTime() + timing.warmUp().toNanos();
        for (long left = timing.warmUp().toNanos(); left > 0; left = warmAt - System.nanoTime()) {
            var _ = runRound(Math.min(left, WARM_UP_ROUND.toNanos()));
        }
        return runRound(timing.measured().toNanos());
    }

    private Result runRound(long nanos) throws IOException, InterruptedException {
        buffers.fillSource(round);
        trips.reset();

        long allocatedBefore = Allocation.bytesSoFar();
        long start = System.nanoTime();
        long operations = workload.mode() == Mode.LATENCY ? timeEach(start + nanos) : stream(start + nanos);
        long elapsed = System.nanoTime() - start;
        long allocated = Allocation.bytesSoFar() - allocatedBefore;

        Receipt receipt = checkData(operations);
        round++;
        Latency latency = workload.mode() == Mode.LATENCY ? Latency.of(trips, workload.isPingPong() ? 2 : 1) : null;
        return new Result(workload, operations, elapsed, latency, allocated, receipt.allocatedBytes());
    }

    /** Reads the clock once a trip: the end of one is the start of the next. */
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
                long answered = link.messages();
                link.postData(1);
                link.replenish();
                while (link.messages() == answered) {
                    link.poll();
                }
            }
            case WRITE -> {
                link.postDataAndFlag(++flag);
                while (buffers.flag() != flag) {
                    link.poll();
                }
            }
            case READ -> {
                link.postData(1);
                link.awaitCompletions();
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
        link.awaitDelivery();
        return operations;
    }

    private void postBatches(int doorbells) throws RdmaException, InterruptedException {
        int batch = workload.batch();
        for (int i = 0; i < doorbells; i++) {
            while (link.inFlight() + batch > workload.depth()) {
                link.poll();
            }
            takeCredits(batch);
            link.postData(batch);
        }
    }

    private void takeCredits(int count) throws RdmaException, InterruptedException {
        if (workload.needsCredits()) {
            sends += count;
            while (sends > workload.serverReceives() + link.signals() * workload.creditsInASignal()) {
                link.poll();
            }
            // Spending credits brings more signals, which need receives.
            link.replenish();
        }
    }

    private Receipt checkData(long operations) throws IOException, InterruptedException {
        // Before the receipt, which lands in the same buffer.
        failIfWrong("from", buffers.firstWrongByte(round));

        long messages = link.messages();
        takeCredits(1);
        link.replenish();
        link.postSignal();
        while (link.messages() == messages) {
            link.poll();
        }
        link.awaitCompletions();
        Receipt receipt = Receipt.readFrom(buffers.sink.memory());

        failIfWrong("at", receipt.firstWrongByte());
        long sentBytes = workload.operation() == Operation.SEND ? operations * workload.size() : 0;
        if (receipt.sentBytes() != sentBytes) {
            throw new IOException(
                    "The server received " + receipt.sentBytes() + " bytes, but " + sentBytes + " were sent");
        }
        return receipt;
    }

    private void failIfWrong(String preposition, long firstWrongByte) throws IOException {
        if (firstWrongByte != -1) {
            throw new IOException("Wrong data arrived " + preposition + " the server: byte " + firstWrongByte + " of a "
                    + Text.lowerCase(workload.operation()) + " of " + Sizes.format(workload.size())
                    + " is not what was sent");
        }
    }
}
