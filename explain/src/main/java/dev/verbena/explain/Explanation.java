package dev.verbena.explain;

import java.util.List;

/** The result of analysing a set of logs. Immutable. It may gain methods, so do not implement it. */
public interface Explanation {
    /** Returns the incidents in the order in which they began. The list is empty if there is no RDMA fault. */
    List<Incident> incidents();

    /** Returns notes about the logs as a whole, such as what they do not show and any limit that was reached. */
    List<String> notes();

    /** Returns the lines around the incidents, so that they can be shown in context. */
    List<LogLine> excerpt();
}
