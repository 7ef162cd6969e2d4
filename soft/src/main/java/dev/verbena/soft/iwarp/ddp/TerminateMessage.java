package dev.verbena.soft.iwarp.ddp;

import dev.verbena.verbs.support.TerminateCode;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The body of a Terminate (RFC 5040 §4.8).
 *
 * @param control its first word, as it was on the wire
 * @param header the start of the frame that it objects to, from the length field on; empty if none is given
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record TerminateMessage(int control, byte[] header) {
    public static final int MAX_FRAME =
            Fpdu.frameBytes(Fpdu.UNTAGGED_HEADER + Integer.BYTES + Fpdu.READ_REQUEST_HEADER);

    private static final int HAS_LENGTH_AND_DDP_HEADER = 0xC000;
    private static final int HAS_DDP_HEADER = 0x4000;
    private static final int HAS_RDMAP_HEADER = 0x2000;

    // On little-endian hosts, Linux's siw mirrors the flags and exchanges the layer with the type.
    private static final int SIW_FLAGS = 0x0700;
    private static final int SIW_HAS_DDP_HEADER = 0x0200;

    public static TerminateMessage of(TerminateCode code, byte[] header) {
        int flags = (header.length > 0 ? HAS_LENGTH_AND_DDP_HEADER : 0)
                | (header.length == Fpdu.READ_REQUEST_HEADER ? HAS_RDMAP_HEADER : 0);
        return new TerminateMessage(code.value << 16 | flags, header);
    }

    /** Reads a body of 4 bytes or more, and ignores a header that is cut short. */
    public static TerminateMessage read(ByteBuffer bytes, int at, int length) {
        int control = bytes.getInt(at);
        int headerAt = at + Integer.BYTES;
        int available = length - Integer.BYTES;
        boolean hasHeader = (control & (HAS_DDP_HEADER | SIW_HAS_DDP_HEADER)) != 0
                && available >= Fpdu.TAGGED_HEADER
                && available >= Fpdu.headerBytes(bytes, headerAt);
        byte[] header = new byte[hasHeader ? Math.min(available, Fpdu.READ_REQUEST_HEADER) : 0];
        bytes.get(headerAt, header);
        return new TerminateMessage(control, header);
    }

    /** Writes the whole frame but for its trailer, and returns the bytes written. */
    public int write(ByteBuffer bytes, int at) {
        int payload = Integer.BYTES + header.length;
        Fpdu.putUntagged(bytes, at, Fpdu.TERMINATE, true, 0, 1, 0, payload);
        bytes.putInt(at + Fpdu.UNTAGGED_HEADER, control).put(at + Fpdu.UNTAGGED_HEADER + Integer.BYTES, header);
        return Fpdu.UNTAGGED_HEADER + payload;
    }

    /** With no flags to tell siw by, the RFC's reading is tried first. */
    public Optional<TerminateCode> code() {
        int value = control >>> 16;
        int exchanged = (value & 0xF000) >> 4 | (value & 0x0F00) << 4 | (value & 0xFF);
        return isFromSiw()
                ? TerminateCode.of(exchanged)
                : TerminateCode.of(value).or(() -> TerminateCode.of(exchanged));
    }

    public boolean isFromSiw() {
        return (control & SIW_FLAGS) != 0;
    }
}
