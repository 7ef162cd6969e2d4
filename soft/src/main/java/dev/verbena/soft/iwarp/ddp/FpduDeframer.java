package dev.verbena.soft.iwarp.ddp;

import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.verbs.queue.Fault;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a byte stream into FPDUs, checks their CRCs, and places their payloads where a {@link SegmentSink} says (RFC
 * 5044 §6).
 *
 * <p>With CRCs, an FPDU is passed on only when it is whole and checked. Without, a large one may be begun as soon as
 * its header has arrived, so that its payload can be read from the stream straight into its place.
 */
public final class FpduDeframer {
    /** Below this, a copy costs less than another read. */
    private static final int MIN_DIRECT = 8 * 1024;

    private final SegmentSink receiver;

    private final boolean crc;
    private final boolean placesDirectly;
    private final CRC32C checksum = new CRC32C();
    private boolean lastWasLarge;

    // Of a frame that has been begun before it was whole.
    private final byte[] openHeader = new byte[Fpdu.UNTAGGED_HEADER];
    private int payloadLeft;
    private int trailerLeft;

    public FpduDeframer(SegmentSink receiver, boolean crc, boolean largeReads) {
        this.receiver = receiver;
        this.crc = crc;
        placesDirectly = !crc && !largeReads;
    }

    boolean isMidFrame() {
        return trailerLeft > 0;
    }

    int payloadLeft() {
        return payloadLeft;
    }

    /** Where the next bytes of the stream can be read to directly, if that is worth it. */
    @Nullable
    SgeCursor directSink() throws TerminateException {
        if (payloadLeft == 0) {
            return null;
        }
        try {
            SgeCursor sink = receiver.resume(payloadLeft);
            boolean worthIt = sink.contiguous() >= Math.min(payloadLeft, MIN_DIRECT);
            if (!worthIt || sink.region().isMapped()) {
                return null;
            }
            sink.region().checkReachable();
            return sink;
        } catch (RegionUnavailable e) {
            throw lost(e);
        } catch (TerminateException e) {
            throw aboutOpenFrame(e);
        }
    }

    void placedDirectly(SgeCursor sink, int bytes) {
        sink.skip(bytes);
        payloadLeft -= bytes;
    }

    TerminateException lost(RegionUnavailable lost) {
        return aboutOpenFrame(receiver.lost(lost));
    }

    /** How many bytes beyond the payload to take, so as to stop at the next payload if that is likely to be large. */
    int bytesToNextPayload() {
        return lastWasLarge ? trailerLeft + Fpdu.UNTAGGED_HEADER : 0;
    }

    /** Takes what it can of the first bytes, and returns how many. The rest must be offered again with more. */
    int consume(FrameBuffer in, int end) throws TerminateException, Fault {
        int at = isMidFrame() ? continueFrame(in, 0, end) : 0;
        try {
            while (end - at >= Fpdu.LENGTH_BYTES) {
                int content = Fpdu.contentBytes(in.bytes, at);
                int frame = Fpdu.frameBytes(content);
                if (end - at < frame) {
                    return beginEarly(in, at, end) ? end : at;
                }
                takeWhole(in, at, content, frame);
                at += frame;
            }
            return at;
        } catch (TerminateException e) {
            throw e.about(headerOf(in.bytes, at));
        }
    }

    private void takeWhole(FrameBuffer in, int at, int content, int frame) throws TerminateException, Fault {
        if (crc) {
            int crcAt = at + frame - Fpdu.CRC_BYTES;
            checksum.reset();
            checksum.update(in.window(at, crcAt));
            int computed = (int) checksum.getValue();
            if (computed != Fpdu.crc(in.bytes, crcAt)) {
                throw receiver.badCrc(frame, Fpdu.crc(in.bytes, crcAt), computed);
            }
        }
        int payload = receiver.begin(in.bytes, at, content);
        place(in, at + content - payload, payload);
        receiver.end();
        lastWasLarge = placesDirectly && payload >= MIN_DIRECT;
    }

    private boolean beginEarly(FrameBuffer in, int at, int end) throws TerminateException, Fault {
        int content = Fpdu.contentBytes(in.bytes, at);
        int missing = at + content - end;
        if (!placesDirectly
                || end - at < Fpdu.UNTAGGED_HEADER
                || missing < MIN_DIRECT
                || !Fpdu.isPlaced(Fpdu.opcode(in.bytes, at))) {
            return false;
        }
        int payload = receiver.begin(in.bytes, at, content);
        place(in, at + content - payload, payload - missing);
        in.bytes.get(at, openHeader);
        payloadLeft = missing;
        trailerLeft = Fpdu.frameBytes(content) - content;
        lastWasLarge = true;
        return true;
    }

    private int continueFrame(FrameBuffer in, int at, int end) throws TerminateException {
        try {
            int payload = Math.min(payloadLeft, end - at);
            if (payload > 0) {
                receiver.resume(payloadLeft);
                place(in, at, payload);
                payloadLeft -= payload;
            }
            int trailer = Math.min(trailerLeft, end - at - payload);
            trailerLeft -= trailer;
            if (trailerLeft == 0) {
                receiver.end();
            }
            return at + payload + trailer;
        } catch (TerminateException e) {
            throw aboutOpenFrame(e);
        }
    }

    private void place(FrameBuffer in, int at, int bytes) throws TerminateException {
        try {
            receiver.sink().scatter(in.memory, at, bytes);
        } catch (RegionUnavailable e) {
            throw receiver.lost(e);
        }
    }

    private TerminateException aboutOpenFrame(TerminateException violation) {
        return violation.about(headerOf(ByteBuffer.wrap(openHeader), 0));
    }

    private static byte[] headerOf(ByteBuffer bytes, int at) {
        int content = Fpdu.contentBytes(bytes, at);
        int length = content < Fpdu.TAGGED_HEADER ? 0 : Fpdu.headerBytes(bytes, at);
        if (length == Fpdu.UNTAGGED_HEADER
                && content == Fpdu.READ_REQUEST_HEADER
                && Fpdu.opcode(bytes, at) == Fpdu.READ_REQUEST) {
            length = content;
        }
        byte[] header = new byte[length <= content ? length : 0];
        bytes.get(at, header);
        return header;
    }
}
