package dev.verbena.explain.text;

/** When a line was written. Times can be compared only on the same clock. */
public record LogTime(Clock clock, double seconds) {
    /** What the seconds count from. */
    public enum Clock {
        /** The host's boot, as in dmesg. */
        UPTIME,
        /** The start of a year that the log does not name, as in syslog. */
        YEAR,
        /** 1970, taking a time with no zone as UTC. */
        EPOCH
    }
}
