package dev.verbena.soft.iwarp.mpa;

import dev.verbena.soft.capture.Framing;
import dev.verbena.soft.iwarp.ddp.Fpdu;
import java.nio.ByteBuffer;

/** Where MPA's frames end, for a capture. What is not MPA is recorded as it comes. */
public final class MpaCaptureFraming implements Framing {
    private static final int STARTUP_HEADER_BYTES = 20;
    private static final int OPENING = 0x4D50_4120; // "MPA "
    private static final int CRC_BYTES = 4;

    @Override
    public int frameBytes(ByteBuffer start, boolean first) {
        if (start.limit() < (first ? STARTUP_HEADER_BYTES : Fpdu.LENGTH_BYTES)) {
            return Integer.MAX_VALUE;
        }
        if (!first) {
            return (Fpdu.LENGTH_BYTES + start.getChar(0) + 3 & ~3) + CRC_BYTES;
        }
        return start.getInt(0) == OPENING
                ? STARTUP_HEADER_BYTES + start.getChar(STARTUP_HEADER_BYTES - 2)
                : start.limit();
    }
}
