package dev.verbena.explain;

import dev.verbena.verbs.Cause;

/** A cause that would explain an incident. Immutable. It may gain methods, so do not implement it. */
public interface Suspect {
    Cause cause();

    Confidence confidence();

    /** Returns the evidence for the cause, in whole sentences. */
    String why();
}
