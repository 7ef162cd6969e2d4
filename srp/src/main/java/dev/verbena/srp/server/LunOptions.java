package dev.verbena.srp.server;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.function.Predicate;

/** How one LUN is served. Immutable: each {@code with} method returns a changed copy. */
public final class LunOptions {
    private static final LunOptions DEFAULTS = new LunOptions(_ -> true);

    private final Predicate<InetAddress> allowed;

    private LunOptions(Predicate<InetAddress> allowed) {
        this.allowed = allowed;
    }

    /** A LUN that every host sees. */
    public static LunOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Which hosts see the LUN, by the address from which they log in. By default, all. To the others it does not exist.
     *
     * <p>The predicate is asked at each login, and about every login when these options are applied. Logins wait for
     * it, so it must be quick, and must not call the target.
     */
    public LunOptions withAllowed(Predicate<InetAddress> allowed) {
        return new LunOptions(requireNonNull(allowed, "allowed"));
    }

    Predicate<InetAddress> allowed() {
        return allowed;
    }
}
