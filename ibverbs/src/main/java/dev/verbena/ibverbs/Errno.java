package dev.verbena.ibverbs;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import java.io.Serial;

/** A C function failed. */
final class Errno extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    private final String function;
    final int code;

    Errno(String function, int code) {
        super(function, null, false, false);
        this.function = function;
        this.code = code;
    }

    static String text(int code) {
        return Field.MEMORY.getString(Library.C.call("strerror", code)) + " (errno " + code + ")";
    }

    String fact() {
        return function + " said: " + text(code) + ".";
    }

    Cause cause(Cause otherwise) {
        return switch (code) {
            case Libc.ENOMEM, Libc.ENOSPC, Libc.EMFILE -> Cause.RESOURCE_LIMIT;
            case Libc.EADDRINUSE -> Cause.ADDRESS_IN_USE;
            case Libc.EADDRNOTAVAIL, Libc.ENETUNREACH -> Cause.BAD_ADDRESS_CONFIG;
            case Libc.ETIMEDOUT, Libc.EHOSTUNREACH -> Cause.PEER_UNREACHABLE;
            case Libc.ECONNREFUSED -> Cause.CONNECTION_REJECTED;
            default -> otherwise;
        };
    }

    Failure failure(String summary, Cause otherwise) {
        return Failure.of(cause(otherwise), summary, fact());
    }

    /** For a resource that the device would not make. */
    RdmaException refused(String action) {
        return failure(action + " failed", Cause.RESOURCE_LIMIT).toException();
    }
}
