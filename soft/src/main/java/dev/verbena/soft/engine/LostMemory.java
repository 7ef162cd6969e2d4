package dev.verbena.soft.engine;

import static java.util.Objects.requireNonNull;

import java.io.Serial;
import java.util.Optional;

/** Registered memory was out of reach when a request needed it. The message is a sentence that says why. */
public final class LostMemory extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    private final boolean regionClosed;
    private final transient Region region;

    LostMemory(Region region, String why) {
        super("The region of " + region + " " + why + ".", null, false, false);
        regionClosed = !region.isOpen();
        this.region = region;
    }

    /** True once for each region, so that a peer that keeps asking cannot fill the log. */
    boolean isFirstForRegion() {
        return region.markLossReported();
    }

    public String fact() {
        return requireNonNull(getMessage());
    }

    /** To a peer's request, a region that closes under it is no different from one that was closed before. */
    public Optional<Refusal> asRefusal() {
        return regionClosed ? Optional.of(new Refusal(Refusal.Kind.KEY, fact())) : Optional.empty();
    }
}
