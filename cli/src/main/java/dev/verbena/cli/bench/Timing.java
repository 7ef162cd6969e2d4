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

    /** For a figure on the side: a quarter of each time, up to a quarter of a second. */
    Timing brief() {
        return new Timing(brief(warmUp), brief(measured).plusNanos(1));
    }

    private static Duration brief(Duration time) {
        return Duration.ofNanos(Math.min(time.toNanos(), Duration.ofSeconds(1).toNanos()) / 4);
    }
}
