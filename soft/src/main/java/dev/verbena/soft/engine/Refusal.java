package dev.verbena.soft.engine;

import static java.util.Objects.requireNonNull;

import java.io.Serial;

/** A peer named memory that it may not touch. The message is a sentence that says why. */
public final class Refusal extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    /** What was wrong. */
    public enum Kind {
        KEY,
        DOMAIN,
        RIGHT,
        RANGE,
        WRAP,
        NOT_A_GRANT
    }

    private final Kind kind;

    Refusal(Kind kind, String fact) {
        super(fact, null, false, false);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    public String fact() {
        return requireNonNull(getMessage());
    }
}
