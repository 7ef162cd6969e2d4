package dev.verbena.verbs;

import java.io.IOException;
import java.io.Serial;

/** An RDMA operation failed. The message is the {@link Failure}'s report. */
public sealed class RdmaException extends IOException permits RejectedException {
    @Serial
    private static final long serialVersionUID = 1;

    private final Failure failure;

    RdmaException(Failure failure) {
        super(failure.toString());
        this.failure = failure;
    }

    public Failure failure() {
        return failure;
    }
}
