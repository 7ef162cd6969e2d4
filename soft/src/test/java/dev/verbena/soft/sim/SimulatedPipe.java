package dev.verbena.soft.sim;

import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * One direction of a simulated byte stream. Bytes arrive in slices of any size. A fault strikes at an offset that
 * counts from the connection's first byte.
 */
public final class SimulatedPipe {
    private static final long NOWHERE = Long.MAX_VALUE;

    SimulatedPipe opposite;
    private final Simulation simulation;
    final PipeBuffer buffer;
    private long written;
    private long arrived;
    private long read;
    private boolean shut;
    private boolean endArrived;
    private boolean abandoned;
    private boolean isReset;
    private boolean resetTold;
    private long faultAt = NOWHERE;
    private Runnable fault;
    private long stalledUntil;
    private boolean struck;

    SimulatedPipe(Simulation simulation, PipeBuffer buffer) {
        this.simulation = simulation;
        this.buffer = buffer;
    }

    /** Flips one bit of the byte there. */
    public void corruptAt(long offset) {
        at(offset, () -> buffer.flipBit(arrived, simulation.random.nextInt(8)));
    }

    /** The reader sees the stream end there, as if the writer had died. */
    public void cutAt(long offset) {
        at(offset, () -> endArrived = true);
    }

    /** Both ends see the connection reset. */
    public void resetAt(long offset) {
        at(offset, this::reset);
    }

    /** Nothing from there on arrives until the time has passed. */
    public void stallAt(long offset, Duration time) {
        at(offset, () -> stalledUntil = simulation.now() + time.toNanos());
    }

    /** Whether its fault has happened. */
    public boolean faultOccurred() {
        return struck;
    }

    public long bytesWritten() {
        return written;
    }

    private void at(long offset, Runnable action) {
        faultAt = offset;
        fault = action;
    }

    long stallEnd() {
        return stalledUntil > simulation.now() && !isReset ? stalledUntil : NOWHERE;
    }

    boolean canDeliver() {
        return !isReset && !endArrived && stallEnd() == NOWHERE && (arrived < written || shut);
    }

    void deliver() {
        if (arrived == written) {
            endArrived = true;
        } else if (arrived == faultAt) {
            faultAt = NOWHERE;
            struck = true;
            fault.run();
        } else if (abandoned) {
            // As in TCP, data for a closed socket draws a reset.
            reset();
        } else {
            long most = Math.min(written, faultAt) - arrived;
            arrived += Math.min(most, 1 + simulation.random.nextLong(1L << simulation.random.nextInt(20)));
        }
    }

    boolean isReadable() {
        return (read < arrived && buffer.isReadable()) || endArrived || isReset;
    }

    boolean isWritable() {
        return buffer.isWritable() || isReset;
    }

    long read(ByteBuffer[] into) throws IOException {
        // As in Linux, only the first call after a reset is told of it.
        if (read == arrived && isReset && !resetTold) {
            throw new SocketException("Connection reset");
        }
        if (read == arrived && (endArrived || isReset)) {
            return -1;
        }
        long start = read;
        for (ByteBuffer piece : into) {
            int limit = piece.limit();
            piece.limit(piece.position() + (int) Math.min(piece.remaining(), arrived - read));
            read += buffer.read(piece);
            piece.limit(limit);
        }
        return read - start;
    }

    long write(ByteBuffer[] from) throws IOException {
        if (isReset || shut) {
            opposite.resetTold = true;
            throw new SocketException("Broken pipe");
        }
        long count = buffer.write(from);
        written += count;
        return count;
    }

    void shut() {
        shut = true;
    }

    /** Its reader has closed. Bytes left unread draw a reset. */
    void abandon() {
        abandoned = true;
        if (read < arrived) {
            reset();
        }
    }

    void reset() {
        isReset = true;
        if (opposite != null) {
            opposite.isReset = true;
        }
    }
}
