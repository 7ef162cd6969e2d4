package dev.verbena.explain;

/** How strongly a log supports a cause, strongest first. */
public enum Confidence {
    /** The log states this cause. */
    CERTAIN,
    /** This is the usual cause of what the log shows. */
    LIKELY,
    /** This cause fits the log, but so do others. */
    POSSIBLE
}
