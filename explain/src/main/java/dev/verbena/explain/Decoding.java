package dev.verbena.explain;

import java.util.List;

/** The meaning of codes that were given without a log. Immutable. It may gain methods, so do not implement it. */
public interface Decoding {
    List<Field> fields();

    /** Returns the possible causes, best supported first. The list is empty if the codes describe no fault. */
    List<Suspect> causes();

    List<String> nextSteps();
}
