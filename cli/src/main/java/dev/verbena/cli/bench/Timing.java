package dev.verbena.cli.bench;

import java.time.Duration;

/** How long a workload warms up, and how long it is then measured. */
public record Timing(Duration warmUp, Duration measured) {
    static final Duration LONGEST = Duration.ofHours(1);

    public Timing {
        if (!measured.isPositive() || measured.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("--seconds must be more than 0, and at most " + LONGEST.toSeconds());
        }
        if (warmUp.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("--warmup must be at most " + LONGEST.toSeconds());
        }
    }

    Timing dividedBy(int divisor) {
        return new Timing(warmUp.dividedBy(divisor), measured.dividedBy(divisor).plusNanos(1));
    }
}
