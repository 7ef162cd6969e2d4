package dev.verbena.srp.wire;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import java.io.Serial;

/** A peer sent what SRP does not allow. The message is a whole sentence. */
public final class SrpProtocolException extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    public SrpProtocolException(String sentence) {
        super(sentence, null, false, false);
    }

    public static void checkLength(String what, long length, long needed) throws SrpProtocolException {
        if (length < needed) {
            throw new SrpProtocolException(what + " has " + length + " bytes, but needs " + needed + ".");
        }
    }

    public Failure toFailure(String summary) {
        return Failure.of(Cause.PROTOCOL_VIOLATION, summary, requireNonNull(getMessage()));
    }
}
