package dev.verbena.soft.iwarp.ddp;

import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.verbs.queue.Fault;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads a stream into an {@link FpduDeframer}, and keeps a partial FPDU until the rest arrives. */
public final class RxPath {
    /** So that one busy connection cannot keep its group from the others. */
    private static final int MAX_BYTES_A_CALL = 1 << 20;

    private final ByteStream stream;
    private final FpduDeframer deframer;
    private final FrameBufferPools pools;
    private final ByteBuffer[] scatter;
    private @Nullable FrameBuffer partialFrame;
    private int held;
    private boolean drained;

    public RxPath(ByteStream stream, FpduDeframer deframer, FrameBufferPools pools) {
        this.stream = stream;
        this.deframer = deframer;
        this.pools = pools;
        scatter = new ByteBuffer[2];
    }

    public boolean isMidFrame() {
        return held > 0 || deframer.isMidFrame();
    }

    /** Reads what has come, up to a limit. Returns how many bytes that was, or -1 at the stream's end. */
    public int read() throws IOException, TerminateException, Fault {
        FrameBuffer rxBuffer = pools.rxBuffer();
        int total = 0;
        do {
            int count = readOnce(rxBuffer);
            if (count < 0) {
                return -1;
            }
            total += count;
        } while (!drained && total < MAX_BYTES_A_CALL);
        if (held > 0 && partialFrame == null) {
            partialFrame = pools.borrowPartialFrame();
            MemorySegment.copy(rxBuffer.memory, 0, partialFrame.memory, 0, held);
        }
        return total;
    }

    /** The held bytes are in the partial frame's buffer, or else at the start of the receive buffer. */
    private int readOnce(FrameBuffer rxBuffer) throws IOException, TerminateException, Fault {
        SgeCursor sink = deframer.directSink();
        int count = sink == null ? readToBuffer(rxBuffer) : readDirectly(sink, rxBuffer);
        if (count > 0) {
            int taken = deframer.consume(rxBuffer, held);
            held -= taken;
            if (held > 0 && taken > 0) {
                MemorySegment.copy(rxBuffer.memory, taken, rxBuffer.memory, 0, held);
            }
        }
        return count;
    }

    private int readToBuffer(FrameBuffer rxBuffer) throws IOException {
        int stop = deframer.payloadLeft() == 0 ? deframer.bytesToNextPayload() : 0;
        int limit = stop > held ? stop : rxBuffer.capacity();
        int count = stream.read(rxBuffer.window(held, limit));
        drained = count < limit - held;
        if (count > 0) {
            if (partialFrame != null) {
                MemorySegment.copy(partialFrame.memory, 0, rxBuffer.memory, 0, held);
                release();
            }
            held += count;
        }
        return count;
    }

    private int readDirectly(SgeCursor sink, FrameBuffer rxBuffer) throws IOException, TerminateException {
        int direct = (int) Math.min(deframer.payloadLeft(), sink.contiguous());
        int after = direct == deframer.payloadLeft() ? deframer.bytesToNextPayload() : 0;
        int count;
        try {
            scatter[0] = sink.region().view(pools.group(), 0, sink.offset(), direct);
            scatter[1] = rxBuffer.window(0, after);
            count = (int) stream.read(scatter);
        } catch (IllegalStateException e) {
            throw deframer.lost(sink.region().freed());
        } finally {
            scatter[0] = rxBuffer.bytes;
        }
        drained = count < direct + after;
        if (count > 0) {
            deframer.placedDirectly(sink, Math.min(count, direct));
            held = Math.max(0, count - direct);
        }
        return count;
    }

    public void release() {
        if (partialFrame != null) {
            pools.giveBackPartialFrame(partialFrame);
            partialFrame = null;
        }
    }
}
