package dev.verbena.soft.net;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import java.io.IOException;
import java.io.Serial;

/** An {@link Acceptor} has dropped one client for that client's fault, and can take the next one at once. */
public final class BadCallerException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    private final NetworkException reason;

    public BadCallerException(NetworkException reason) {
        super(reason.getMessage(), reason);
        this.reason = reason;
    }

    public Failure toFailure(String summary) {
        return NetworkException.toFailure(summary, reason, Cause.INCOMPATIBLE_PEER);
    }
}
