package dev.verbena.soft.memory;

import static java.util.Objects.requireNonNull;

import java.io.Serial;
import java.util.Optional;

/**
 * A region's memory could not be accessed: it was closed, freed or truncated. The message is a sentence that says
 * which.
 */
public final class RegionUnavailable extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    private final boolean regionClosed;
    private final transient Region region;

    public RegionUnavailable(Region region, String why) {
        this("The region of " + region + " " + why + ".", region);
    }

    private RegionUnavailable(String fact, Region region) {
        super(fact, null, false, false);
        regionClosed = !region.isOpen();
        this.region = region;
    }

    public static RegionUnavailable withFact(Region region, String fact) {
        return new RegionUnavailable(fact, region);
    }

    /** True once for each region, so that a peer that keeps asking cannot fill the log. */
    public boolean isFirstForRegion() {
        return region.markLossReported();
    }

    public String fact() {
        return requireNonNull(getMessage());
    }

    /** To a peer's request, a region that closes under it is no different from one that was closed before. */
    public Optional<AccessViolation> asViolation() {
        return regionClosed ? Optional.of(new AccessViolation(AccessViolation.Kind.KEY, fact())) : Optional.empty();
    }
}
