package dev.verbena.explain;

import java.util.OptionalDouble;

/** One entry in an incident's timeline. Immutable. It may gain methods, so do not implement it. */
public interface Moment {
    /** How a line relates to the first fault. */
    enum Kind {
        /** It led up to the fault. */
        BEFORE,
        /** The first fault, or another layer's report of it. */
        FAULT,
        /** The same fault again. */
        REPEAT,
        /** A flush, a disconnect or another failure that followed from it. */
        CONSEQUENCE
    }

    LogLine line();

    Kind kind();

    String summary();

    /** Returns the time since the first fault, if the log has timestamps. */
    OptionalDouble seconds();

    /** Returns how many messages this entry stands for. It is more than 1 at the end of a long run of repeats. */
    long count();
}
