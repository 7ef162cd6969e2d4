package dev.verbena.soft.iwarp;

import dev.verbena.soft.iwarp.ddp.FrameBuffer;
import dev.verbena.soft.iwarp.ddp.FrameBufferPools;
import dev.verbena.soft.iwarp.ddp.TxBuffer;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.net.ByteStream;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Closes a stream without losing what was sent: writes the last frames, sends a FIN, and discards input until the
 * peer's FIN. Closing sooner could reset the connection, and the peer might never read a Terminate.
 */
final class GracefulClose implements ByteStream.Handler {
    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final ByteStream stream;
    private final FrameBufferPools pools;
    private final ProgressGroup group;
    private final Timer deadline;
    private @Nullable TxBuffer lastFrames;
    private boolean peerHasShut;

    private GracefulClose(ByteStream stream, FrameBufferPools pools, @Nullable TxBuffer lastFrames) {
        this.stream = stream;
        this.pools = pools;
        group = pools.group();
        this.lastFrames = lastFrames;
        deadline = group.newTimer(this::close);
    }

    /** Takes over the stream and the last frames, which borrow no memory. */
    static void begin(ByteStream stream, FrameBufferPools pools, @Nullable TxBuffer lastFrames) {
        GracefulClose closing = new GracefulClose(stream, pools, lastFrames);
        closing.group.lingeringCloses().begin();
        closing.deadline.armIn(TIMEOUT_NANOS);
        stream.setHandler(closing);
        closing.onWritable();
    }

    @Override
    public void onWritable() {
        try {
            if (lastFrames != null && !lastFrames.isEmpty()) {
                lastFrames.writeTo(stream);
            }
            boolean done = lastFrames == null || lastFrames.isEmpty();
            stream.wantWrite(!done);
            if (done) {
                releaseFrames();
                stream.shutdownOutput();
                closeIfBothShut();
            }
        } catch (IOException | RegionUnavailable e) {
            close();
        }
    }

    @Override
    public void onReadable() {
        FrameBuffer rxBuffer = pools.rxBuffer();
        try {
            if (stream.read(rxBuffer.window(0, rxBuffer.capacity())) < 0) {
                peerHasShut = true;
                stream.ignoreInput();
                closeIfBothShut();
            }
        } catch (IOException e) {
            close();
        }
    }

    private void closeIfBothShut() {
        if (peerHasShut && lastFrames == null) {
            close();
        }
    }

    private void close() {
        deadline.cancel();
        releaseFrames();
        stream.close();
        group.lingeringCloses().end();
    }

    private void releaseFrames() {
        if (lastFrames != null) {
            pools.giveBack(lastFrames);
            lastFrames = null;
        }
    }
}
