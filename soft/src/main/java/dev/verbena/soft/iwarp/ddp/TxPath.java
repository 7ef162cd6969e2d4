package dev.verbena.soft.iwarp.ddp;

import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.net.ByteStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes a {@link SegmentSource}'s FPDUs to a stream, and keeps what the stream has no room for. */
public final class TxPath {
    /** So that one busy connection cannot keep its group from the others. */
    private static final int MAX_BYTES_A_CALL = 2 << 20;

    private final ByteStream stream;
    private final SegmentSource source;

    private final FrameBufferPools pools;
    private @Nullable TxBuffer held;
    private long bytesWritten;

    public TxPath(ByteStream stream, SegmentSource source, FrameBufferPools pools) {
        this.stream = stream;
        this.source = source;

        this.pools = pools;
    }

    public long bytesWritten() {
        return bytesWritten;
    }

    /** Tells whether all the work is done. If not, call again when the stream has room. */
    public boolean write() throws TerminateException, IOException, RegionUnavailable {
        TxBuffer out = buffer();
        for (long limit = bytesWritten + MAX_BYTES_A_CALL; bytesWritten < limit; ) {
            if (out.isEmpty()) {
                fill(out);
            }
            if (!flush(out)) {
                return false;
            }
            if (!source.hasWork()) {
                release();
                return true;
            }
        }
        return false;
    }

    private void fill(TxBuffer out) throws TerminateException, IOException, RegionUnavailable {
        try {
            source.fill(out);
        } catch (TerminateException e) {
            // The requests ahead of the one at fault may still succeed.
            flush(out);
            throw e;
        }
    }

    private boolean flush(TxBuffer out) throws IOException, RegionUnavailable {
        if (!out.isEmpty()) {
            bytesWritten += out.writeTo(stream);
            if (!out.isEmpty()) {
                return false;
            }
        }
        out.clear();
        source.onSent();
        return true;
    }

    /** The frames that are waiting, or an empty buffer. */
    public TxBuffer buffer() {
        if (held == null) {
            held = pools.borrowTxBuffer();
        }
        return held;
    }

    public void returnLoans() throws RegionUnavailable {
        if (held != null) {
            held.returnLoans();
        }
    }

    /** Hands the frames that are waiting over to the caller. */
    @Nullable
    public TxBuffer detachBuffer() {
        TxBuffer frames = held;
        held = null;
        return frames;
    }

    public void release() {
        TxBuffer frames = detachBuffer();
        if (frames != null) {
            pools.giveBack(frames);
        }
    }
}
