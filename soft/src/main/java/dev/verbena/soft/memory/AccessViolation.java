package dev.verbena.soft.memory;

import static java.util.Objects.requireNonNull;

import java.io.Serial;

/** A peer's request failed the check of its key, range or access rights. The message is a sentence that says why. */
public final class AccessViolation extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    /** What was wrong. */
    public enum Kind {
        KEY,
        DOMAIN,
        RIGHT,
        RANGE,
        WRAP,
        NOT_A_WINDOW
    }

    private final Kind kind;

    public AccessViolation(Kind kind, String fact) {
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
