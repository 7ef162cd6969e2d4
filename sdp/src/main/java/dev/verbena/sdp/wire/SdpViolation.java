package dev.verbena.sdp.wire;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import java.io.Serial;

/** The peer broke SDP's rules. The message is a sentence about what it did. */
public final class SdpViolation extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    public SdpViolation(String fact) {
        super(fact, null, false, false);
    }

    public Failure toFailure(String summary) {
        return Failure.of(Cause.PROTOCOL_VIOLATION, summary, requireNonNull(getMessage()));
    }
}
