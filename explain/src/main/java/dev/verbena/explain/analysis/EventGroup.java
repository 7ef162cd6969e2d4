package dev.verbena.explain.analysis;

import dev.verbena.explain.codes.Certainty;
import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The events of one incident, and the best candidate so far for its first fault. */
final class EventGroup {
    /** Retries and the timeouts of upper layers take up to a minute to notice a fault. */
    static final double NEAR_SECONDS = 60;

    static final int NEAR_LINES = 60;

    /** A flush can be logged before the fault that caused it, but only by a few seconds. */
    private static final double EARLY_FLUSH_SECONDS = 10;

    private final List<LogEvent> members = new ArrayList<>();
    private LogEvent firstFault;
    private LogEvent last;

    EventGroup(LogEvent firstFault) {
        this.firstFault = firstFault;
        last = firstFault;
        members.add(firstFault);
    }

    LogEvent firstFault() {
        return firstFault;
    }

    List<LogEvent> members() {
        return Collections.unmodifiableList(members);
    }

    /** Adds an earlier warning that explains the fault. Unlike {@link #add}, it leaves {@link #last} unchanged. */
    void addWarning(LogEvent warning) {
        members.add(warning);
    }

    void setFirstFault(LogEvent member) {
        firstFault = member;
    }

    void sort(Comparator<LogEvent> order) {
        members.sort(order);
    }

    boolean isNear(LogEvent event) {
        // Without timestamps, a flush or a symptom may be any number of lines away from the fault that it belongs to.
        boolean weak = event.role().canOpenIncident()
                && (event.role() != EventRole.FAULT || firstFault.role() != EventRole.FAULT);
        return EventDistance.within(last, event, NEAR_SECONDS, weak ? Long.MAX_VALUE : NEAR_LINES);
    }

    boolean hasQueuePair(LogEvent event) {
        return event.codes().qpn() != null
                && event.codes().qpn().equals(firstFault.codes().qpn())
                && !EventDistance.onOtherHosts(firstFault, event);
    }

    void add(LogEvent event) {
        if (isBetterFirstFault(event)) {
            firstFault = event;
        }
        members.add(event);
        last = event.role() == EventRole.DETAIL ? last : event;
    }

    /** Whether a later event should replace the current first fault. */
    boolean isBetterFirstFault(LogEvent next) {
        if (!next.role().canOpenIncident() || !isNear(next)) {
            return false;
        }
        return switch (firstFault.role()) {
            case SYMPTOM ->
                (next.role() == EventRole.FAULT || (isVague(firstFault) && !isVague(next)))
                        && !Correlation.isReconnecting(firstFault, next);
            case FLUSH ->
                next.role() == EventRole.FAULT
                        && !Correlation.isReconnecting(firstFault, next)
                        && EventDistance.within(last, next, EARLY_FLUSH_SECONDS, Long.MAX_VALUE);
            default ->
                (firstFault.isTitle() && !next.isTitle() && Correlation.same(firstFault, next))
                        || isTheFailingEnd(next);
        };
    }

    /**
     * Whether {@code next} is a local fault in another file, while the current first fault only blames the peer. With
     * no common clock, the local fault is taken to be earlier, whatever the order of the files.
     */
    private boolean isTheFailingEnd(LogEvent next) {
        return next.role() == EventRole.FAULT
                && !EventDistance.sameFile(firstFault, next)
                && EventDistance.seconds(firstFault, next).isEmpty()
                && Correlation.blamesPeer(firstFault)
                && !Correlation.blamesPeer(next);
    }

    private static boolean isVague(LogEvent event) {
        return event.causes().getFirst().certainty() == Certainty.POSSIBLE;
    }
}
