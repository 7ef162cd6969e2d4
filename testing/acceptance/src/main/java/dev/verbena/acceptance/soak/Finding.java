package dev.verbena.acceptance.soak;

import java.io.Serial;
import java.lang.foreign.MemorySegment;

/** A wrong byte, a hang, growth, or a failure that no kill explains. */
final class Finding extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    Finding(String message) {
        super(message);
    }

    static void checkEqual(String what, MemorySegment expected, MemorySegment actual) throws Finding {
        long at = expected.mismatch(actual);
        if (at >= 0) {
            throw new Finding(what + " of " + expected.byteSize() + " bytes is wrong from byte " + at);
        }
    }
}
