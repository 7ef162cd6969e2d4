package dev.verbena.cli.bench;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/**
 * The private data with which a client asks for a measurement. It fits the 56 bytes that RoCE allows. The server
 * accepts with {@link #encodeAccept}, or rejects with a reason in ASCII.
 *
 * @param longestRound how long the server may see no completion, since Writes and Reads make none at the responder
 * @param memory where the server's Writes go
 */
record BenchRequest(Workload workload, Duration longestRound, RemoteRegion memory) {
    private static final int MEASURE = 0x56424d31; // "VBM1"
    private static final int IDLE = 0x56424931; // "VBI1"
    private static final int ACCEPT = 0x56425731; // "VBW1"
    private static final int BYTES = 22 + RemoteRegion.BYTES;
    private static final List<Operation> OPERATIONS = List.of(Operation.SEND, Operation.WRITE, Operation.READ);
    private static final List<Mode> MODES = List.of(Mode.LATENCY, Mode.BANDWIDTH);

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putInt(MEASURE)
                .put((byte) OPERATIONS.indexOf(workload.operation()))
                .put((byte) MODES.indexOf(workload.mode()))
                .putInt((int) workload.size())
                .putInt(workload.depth())
                .putInt(workload.batch())
                .putInt((int) longestRound.toMillis())
                .put(memory.encode())
                .array();
    }

    /**
     * Throws {@link IllegalArgumentException}, with a message for the client, if the request is invalid or too large.
     */
    static BenchRequest decode(byte[] privateData) {
        ByteBuffer bytes = ByteBuffer.wrap(privateData);
        if (privateData.length < BYTES || bytes.getInt() != MEASURE) {
            throw new IllegalArgumentException("It serves only verbena bench, of its own version");
        }
        Workload workload = new Workload(
                pick(OPERATIONS, bytes.get()),
                pick(MODES, bytes.get()),
                bytes.getInt(),
                bytes.getInt(),
                bytes.getInt());
        Duration longestRound = Duration.ofMillis(Integer.toUnsignedLong(bytes.getInt()));
        if (longestRound.compareTo(Timing.LONGEST) > 0) {
            throw new IllegalArgumentException("It allows at most " + Timing.LONGEST.toSeconds() + " seconds");
        }
        return new BenchRequest(workload, longestRound, region(bytes));
    }

    private static <T> T pick(List<T> known, int code) {
        if (code < 0 || code >= known.size()) {
            throw new IllegalArgumentException("It knows no operation or mode " + code);
        }
        return known.get(code);
    }

    /** Asks for a connection on which nothing will be sent. */
    static byte[] idle() {
        return ByteBuffer.allocate(Integer.BYTES).putInt(IDLE).array();
    }

    static boolean isIdle(byte[] privateData) {
        return privateData.length >= Integer.BYTES
                && ByteBuffer.wrap(privateData).getInt() == IDLE;
    }

    static byte[] encodeAccept(RemoteRegion memory) {
        return ByteBuffer.allocate(Integer.BYTES + RemoteRegion.BYTES)
                .putInt(ACCEPT)
                .put(memory.encode())
                .array();
    }

    /** Reads the server's memory region from the private data of its accept. */
    static RemoteRegion decodeAccept(byte[] privateData) throws RdmaException {
        ByteBuffer bytes = ByteBuffer.wrap(privateData);
        if (privateData.length < Integer.BYTES + RemoteRegion.BYTES || bytes.getInt() != ACCEPT) {
            throw Failure.of(Cause.INCOMPATIBLE_PEER, "The server accepted, but it is not a bench server")
                    .withAdvice("Check the port, and that the other end runs 'verbena bench --listen'.")
                    .toException();
        }
        return region(bytes);
    }

    private static RemoteRegion region(ByteBuffer bytes) {
        byte[] encoded = new byte[RemoteRegion.BYTES];
        bytes.get(encoded);
        return RemoteRegion.decode(encoded);
    }
}
