package dev.verbena.soft.sim;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** Holds the bytes of a {@link SimulatedPipe} from their write until their read. */
public interface PipeBuffer {
    int segmentBytes();

    /** Whether a writer that waits for room would be woken. */
    boolean isWritable();

    /** Whether a reader that waits for data would be woken. */
    boolean isReadable();

    /** Takes as much as there is room for, and returns how many bytes that was. */
    long write(ByteBuffer[] from) throws IOException;

    /** Gives as much as it has and fits, and returns how many bytes that was. */
    int read(ByteBuffer into) throws IOException;

    /** Damages a byte that it still holds. The offset counts from the first byte that was written. */
    default void flipBit(long offset, int bit) {
        throw new UnsupportedOperationException("This transport has no CRC, so it is never corrupted");
    }

    /** Adds what can happen to it by itself. */
    default void addSteps(List<Runnable> possible) {}
}
