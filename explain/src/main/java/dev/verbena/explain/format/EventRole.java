package dev.verbena.explain.format;

/** The role that a message can have in an incident. */
public enum EventRole {
    /** Says what went wrong. */
    FAULT,
    /** Says only that something went wrong. It becomes the first fault only if no {@link #FAULT} is near. */
    SYMPTOM,
    /** A completion with the status {@code WR_FLUSH_ERR}. */
    FLUSH,
    /** Also appears on a healthy host, but explains a fault that comes just after it. "Link down" is an example. */
    WARNING,
    /** Ends a warning or an outage. "Link up" is an example. */
    RECOVERY,
    /** Also appears on a healthy host, and counts only after a fault. A disconnect is an example. */
    FOLLOW_UP,
    /** A value, such as a QPN, that belongs to a nearby message. */
    DETAIL,
    /** Becomes a note about the log as a whole. */
    NOTE,
    /** Looks like a fault but is not one. Matching it stops other formats from matching the same text. */
    HARMLESS;

    public boolean canOpenIncident() {
        return this == FAULT || this == SYMPTOM || this == FLUSH;
    }
}
