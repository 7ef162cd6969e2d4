package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.ListCursor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Moves a stream's bytes to a {@link Deframer}, and keeps what that cannot take yet. */
final class Inflow {
    /** So that one busy connection cannot keep its group from the others. */
    private static final int MAX_BYTES_A_CALL = 1 << 20;

    private final ByteStream stream;
    private final Deframer deframer;
    private final Staging staging;
    private final ByteBuffer[] scatter;
    private @Nullable Frames halfFrame;
    private int held;
    private boolean drained;

    Inflow(ByteStream stream, Deframer deframer, Staging staging) {
        this.stream = stream;
        this.deframer = deframer;
        this.staging = staging;
        scatter = new ByteBuffer[2];
    }

    boolean isMidFrame() {
        return held > 0 || deframer.isMidFrame();
    }

    /** Reads what has come, up to a limit. Returns how many bytes that was, or -1 at the stream's end. */
    int read() throws IOException, Violation, Fault {
        Frames inbox = staging.inbox();
        int total = 0;
        do {
            int count = readOnce(inbox);
            if (count < 0) {
                return -1;
            }
            total += count;
        } while (!drained && total < MAX_BYTES_A_CALL);
        if (held > 0 && halfFrame == null) {
            halfFrame = staging.halfFrames.borrow();
            MemorySegment.copy(inbox.memory, 0, halfFrame.memory, 0, held);
        }
        return total;
    }

    /** The held bytes are in the half frame, or else at the start of the inbox. */
    private int readOnce(Frames inbox) throws IOException, Violation, Fault {
        ListCursor sink = deframer.directSink();
        int count = sink == null ? readToInbox(inbox) : readDirectly(sink, inbox);
        if (count > 0) {
            int taken = deframer.consume(inbox, held);
            held -= taken;
            if (held > 0 && taken > 0) {
                MemorySegment.copy(inbox.memory, taken, inbox.memory, 0, held);
            }
        }
        return count;
    }

    private int readToInbox(Frames inbox) throws IOException {
        int stop = deframer.payloadLeft() == 0 ? deframer.bytesToNextPayload() : 0;
        int limit = stop > held ? stop : inbox.capacity();
        int count = stream.read(inbox.window(held, limit));
        drained = count < limit - held;
        if (count > 0) {
            if (halfFrame != null) {
                MemorySegment.copy(halfFrame.memory, 0, inbox.memory, 0, held);
                release();
            }
            held += count;
        }
        return count;
    }

    private int readDirectly(ListCursor sink, Frames inbox) throws IOException, Violation {
        int direct = (int) Math.min(deframer.payloadLeft(), sink.contiguous());
        int after = direct == deframer.payloadLeft() ? deframer.bytesToNextPayload() : 0;
        int count;
        try {
            scatter[0] = sink.region().view(staging.group, 0, sink.offset(), direct);
            scatter[1] = inbox.window(0, after);
            count = (int) stream.read(scatter);
        } catch (IllegalStateException e) {
            throw deframer.lost(sink.region().freed());
        } finally {
            scatter[0] = inbox.bytes;
        }
        drained = count < direct + after;
        if (count > 0) {
            deframer.placedDirectly(sink, Math.min(count, direct));
            held = Math.max(0, count - direct);
        }
        return count;
    }

    void release() {
        if (halfFrame != null) {
            staging.halfFrames.giveBack(halfFrame);
            halfFrame = null;
        }
    }
}
