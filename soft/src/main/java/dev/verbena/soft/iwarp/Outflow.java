package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.LostMemory;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Moves a {@link Transmitter}'s frames to a stream, and keeps what that cannot take yet. */
final class Outflow {
    /** So that one busy connection cannot keep its group from the others. */
    private static final int MAX_BYTES_A_CALL = 2 << 20;

    private final ByteStream stream;
    private final Transmitter transmitter;
    private final Requester requester;
    private final Staging staging;
    private @Nullable Outgoing held;
    private long bytesWritten;

    Outflow(ByteStream stream, Transmitter transmitter, Requester requester, Staging staging) {
        this.stream = stream;
        this.transmitter = transmitter;
        this.requester = requester;
        this.staging = staging;
    }

    long bytesWritten() {
        return bytesWritten;
    }

    /** Tells whether all the work is done. If not, call again when the stream has room. */
    boolean write() throws Violation, IOException, LostMemory {
        Outgoing out = buffer();
        for (long limit = bytesWritten + MAX_BYTES_A_CALL; bytesWritten < limit; ) {
            if (out.isEmpty()) {
                fill(out);
            }
            if (!flush(out)) {
                return false;
            }
            if (!transmitter.hasWork()) {
                release();
                return true;
            }
        }
        return false;
    }

    private void fill(Outgoing out) throws Violation, IOException, LostMemory {
        try {
            transmitter.fill(out);
        } catch (Violation e) {
            // The requests ahead of the one at fault may still succeed.
            flush(out);
            throw e;
        }
    }

    private boolean flush(Outgoing out) throws IOException, LostMemory {
        if (!out.isEmpty()) {
            bytesWritten += out.writeTo(stream);
            if (!out.isEmpty()) {
                return false;
            }
        }
        out.clear();
        requester.onSent();
        return true;
    }

    /** The frames that are waiting, or an empty buffer. */
    Outgoing buffer() {
        if (held == null) {
            held = staging.borrowOutgoing();
        }
        return held;
    }

    void returnLoans() throws LostMemory {
        if (held != null) {
            held.returnLoans();
        }
    }

    /** Hands the frames that are waiting over to the caller. */
    @Nullable
    Outgoing surrender() {
        Outgoing frames = held;
        held = null;
        return frames;
    }

    void release() {
        Outgoing frames = surrender();
        if (frames != null) {
            staging.giveBack(frames);
        }
    }
}
