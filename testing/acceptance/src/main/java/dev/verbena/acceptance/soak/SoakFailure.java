package dev.verbena.acceptance.soak;

import java.io.Serial;
import java.lang.foreign.MemorySegment;

/** A wrong byte, a hang, growth, or a failure that no kill explains. */
final class SoakFailure extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    SoakFailure(String message) {
        super(message);
    }

    static void checkEqual(String what, MemorySegment expected, MemorySegment actual) throws SoakFailure {
        long at = expected.mismatch(actual);
        if (at >= 0) {
            throw new SoakFailure(what + " of " + expected.byteSize() + " bytes is wrong from byte " + at);
        }
    }
}
