package dev.verbena.cli.bench;

/** Whether requests go one at a time, or as fast as they can. */
public enum Mode {
    LATENCY,
    BANDWIDTH
}
