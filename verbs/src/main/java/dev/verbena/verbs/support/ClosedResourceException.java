package dev.verbena.verbs.support;

import java.io.Serial;

/**
 * A resource was used after it was closed. Any post can race with a close, so upper layers expect this exception. Any
 * other {@link IllegalStateException} is a bug.
 */
public final class ClosedResourceException extends IllegalStateException {
    @Serial
    private static final long serialVersionUID = 1;

    public ClosedResourceException(String message) {
        super(message);
    }
}
