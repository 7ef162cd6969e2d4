package dev.verbena.explain;

import java.util.List;
import java.util.Map;

/** A first fault and all that followed from it. Immutable. It may gain methods, so do not implement it. */
public interface Incident {
    /** Returns what happened, in one phrase. */
    String summary();

    LogLine firstFault();

    /** Returns the values that the log gives for the fault, under the keys that {@code verbena explain --json} uses. */
    Map<String, String> facts();

    /** Returns the decoded values of the first fault. */
    List<Field> fields();

    /** Returns at least one cause, best supported first. */
    List<Suspect> causes();

    /** Returns the conclusions that come from comparing several lines. */
    List<String> findings();

    /** Returns the incident's messages in the order in which they happened. */
    List<Moment> timeline();

    List<String> nextSteps();

    /** Returns how many messages of this kind belong to the incident. */
    default long count(Moment.Kind kind) {
        return timeline().stream()
                .filter(moment -> moment.kind() == kind)
                .mapToLong(Moment::count)
                .sum();
    }
}
