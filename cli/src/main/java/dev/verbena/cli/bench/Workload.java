package dev.verbena.cli.bench;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of one measurement. A server applies the same limits to a client's request.
 *
 * @param size bytes in a message
 * @param depth requests in flight
 * @param batch requests behind one doorbell
 */
public record Workload(Operation operation, Mode mode, long size, int depth, int batch) {
    private static final int MAX_SIZE = 64 << 20;
    private static final int MAX_DEPTH = 4096;
    private static final int LARGEST_SWEPT = 8 << 20;
    private static final int USUAL_DEPTH = 128;
    private static final int USUAL_BYTES_IN_FLIGHT = 16 << 20;
    private static final int USUAL_BYTES_A_DOORBELL = 64 << 10;

    public static final List<Workload> STANDARD_SET = List.of(
            latency(Operation.SEND, 64),
            latency(Operation.WRITE, 64),
            latency(Operation.READ, 64),
            bandwidth(Operation.SEND, 64, null, null),
            bandwidth(Operation.WRITE, 64, null, null),
            bandwidth(Operation.SEND, 1 << 20, null, null),
            bandwidth(Operation.WRITE, 1 << 20, null, null),
            bandwidth(Operation.READ, 1 << 20, null, null));

    public Workload {
        check("--size", size, MAX_SIZE);
        check("--depth", depth, MAX_DEPTH);
        check("--batch", batch, depth);
    }

    private static void check(String option, long value, long most) {
        if (value < 1 || value > most) {
            throw new IllegalArgumentException(option + " is " + value + ", but must be from 1 to " + most);
        }
    }

    public static Workload latency(Operation operation, long size) {
        return new Workload(operation, Mode.LATENCY, size, 1, 1);
    }

    /** A depth or batch that is null is chosen to suit the size. */
    public static Workload bandwidth(Operation operation, long size, @Nullable Integer depth, @Nullable Integer batch) {
        check("--size", size, MAX_SIZE);
        int inFlight = requireNonNullElse(depth, Math.clamp(USUAL_BYTES_IN_FLIGHT / size, 2, USUAL_DEPTH));
        int usualBatch = Math.clamp(USUAL_BYTES_A_DOORBELL / size, 1, Math.max(1, inFlight / 2));
        return new Workload(operation, Mode.BANDWIDTH, size, inFlight, requireNonNullElse(batch, usualBatch));
    }

    public static LongStream sweep() {
        return LongStream.iterate(1, size -> size <= LARGEST_SWEPT, size -> 2 * size);
    }

    /** Whether the server answers each message with one of its own. */
    boolean isPingPong() {
        return mode == Mode.LATENCY && operation != Operation.READ;
    }

    boolean movesDataToServer() {
        return operation != Operation.READ;
    }

    boolean movesDataToClient() {
        return operation == Operation.READ || isPingPong();
    }

    /** iWARP has no receiver-not-ready, so a stream of Sends must never outrun the server's receives. */
    boolean needsCredits() {
        return operation == Operation.SEND && mode == Mode.BANDWIDTH;
    }

    int serverReceives() {
        return needsCredits()
                ? Math.clamp(4L * depth, BenchConnection.FEW_REQUESTS, 2 * MAX_DEPTH)
                : BenchConnection.FEW_REQUESTS;
    }

    /** How many reposted receives one signal from the server stands for. */
    int creditsInASignal() {
        return serverReceives() / 4;
    }
}
