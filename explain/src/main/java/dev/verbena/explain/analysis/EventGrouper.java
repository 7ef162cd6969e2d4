package dev.verbena.explain.analysis;

import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.verbs.Cause;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Groups events into incidents, by queue pair, host and time. */
final class EventGrouper {
    static final int MAX_INCIDENTS = 100;

    private final List<EventGroup> groups = new ArrayList<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private boolean overflowed;

    private final Deque<LogEvent> warnings = new ArrayDeque<>();

    /** The links that have been seen to come up. {@link #linksLost} holds those that then went down and stayed down. */
    private final Set<String> linksSeenUp = new HashSet<>();

    private final Map<String, LogEvent> linksLost = new LinkedHashMap<>();

    EventGrouper(List<LogEvent> events) {
        List<LogEvent> ordered = inOrderOfTime(events);
        ordered.forEach(this::place);
        for (LogEvent lost : linksLost.values()) {
            if (groups.stream().noneMatch(group -> group.members().contains(lost))) {
                open(lost);
            }
        }
        Map<LogEvent, Integer> order = new HashMap<>();
        ordered.forEach(event -> order.put(event, order.size()));
        Comparator<LogEvent> byOrder = Comparator.comparing(event -> order.getOrDefault(event, 0));
        groups.forEach(group -> group.sort(byOrder));
        groups.sort(Comparator.comparing(EventGroup::firstFault, byOrder));
    }

    /** Returns one group for each incident, in the order of their first faults. */
    List<EventGroup> groups() {
        return List.copyOf(groups);
    }

    List<String> notes() {
        return List.copyOf(notes);
    }

    /** Whether there were more incidents than {@link #MAX_INCIDENTS}. */
    boolean overflowed() {
        return overflowed;
    }

    /**
     * Sorts the events of several hosts or files by time, if all the faults share a clock. Otherwise keeps their order.
     */
    private static List<LogEvent> inOrderOfTime(List<LogEvent> events) {
        List<LogEvent> faults =
                events.stream().filter(event -> event.role().canOpenIncident()).toList();
        if (faults.stream()
                        .allMatch(fault -> !EventDistance.onOtherHosts(faults.getFirst(), fault)
                                && EventDistance.sameFile(faults.getFirst(), fault))
                || faults.stream()
                        .anyMatch(fault ->
                                EventDistance.seconds(faults.getFirst(), fault).isEmpty())) {
            return events;
        }
        Map<LogEvent, Double> times = new HashMap<>();
        double time = 0;
        for (LogEvent event : events) {
            time = EventDistance.seconds(faults.getFirst(), event).orElse(time);
            times.put(event, time);
        }
        return events.stream()
                .sorted(Comparator.comparing(event -> times.getOrDefault(event, 0.0)))
                .toList();
    }

    private void place(LogEvent event) {
        switch (event.role()) {
            case NOTE -> notes.add(event.summary());
            case WARNING -> placeWarning(event);
            case RECOVERY -> placeRecovery(event);
            case DETAIL -> nearest(event).ifPresent(group -> group.add(event));
            case FOLLOW_UP -> placeFollowUp(event);
            case FLUSH, SYMPTOM ->
                nearest(event)
                        .or(() -> recurrence(event))
                        .ifPresentOrElse(group -> group.add(event), () -> open(event));
            default ->
                latest(group -> group.isBetterFirstFault(event))
                        .or(() -> latest(group -> group.hasQueuePair(event) && group.isNear(event)))
                        .or(() -> recurrence(event))
                        .or(() -> latest(
                                group -> group.isNear(event) && Correlation.canFollow(group.firstFault(), event)))
                        .ifPresentOrElse(group -> group.add(event), () -> open(event));
        }
    }

    private void placeFollowUp(LogEvent followUp) {
        // A "link down" warning becomes a fault if something fails just after it.
        LogEvent warning = warnings.peekLast();
        if (warning != null
                && warning.hasTopCause(Cause.LINK_DOWN)
                && followUp.codes().asyncEvent() == null
                && followUp.codes().cmEvent() == null
                && nearest(followUp).isEmpty()
                && EventDistance.within(warning, followUp, EventGroup.NEAR_SECONDS, 10)) {
            open(warning);
        }
        nearest(followUp)
                .or(() -> outage(followUp).filter(_ -> followUp.codes().asyncEvent() != null))
                .ifPresent(group -> group.add(followUp));
    }

    private void placeWarning(LogEvent warning) {
        warnings.addLast(warning);
        if (warnings.size() > 16) {
            warnings.removeFirst();
        }
        if (warning.hasTopCause(Cause.LINK_DOWN) && linksSeenUp.contains(link(warning))) {
            linksLost.putIfAbsent(link(warning), warning);
        }
        nearest(warning)
                .filter(group -> explains(warning, group.firstFault()) || Correlation.isOutage(group.firstFault()))
                .ifPresent(group -> group.add(warning));
    }

    private void placeRecovery(LogEvent recovery) {
        // Before a link first comes up, "link down" messages are a normal part of starting it.
        if (linksSeenUp.add(link(recovery))) {
            warnings.removeIf(warning ->
                    warning.hasTopCause(Cause.LINK_DOWN) && link(warning).equals(link(recovery)));
        }
        linksLost.remove(link(recovery));
        outage(recovery).or(() -> nearest(recovery)).ifPresent(group -> group.add(recovery));
    }

    private void open(LogEvent first) {
        if (groups.size() == MAX_INCIDENTS) {
            overflowed = true;
            return;
        }
        EventGroup group = new EventGroup(first);
        groups.add(group);
        for (LogEvent warning : warnings) {
            if (!warning.equals(first)
                    && EventDistance.within(warning, first, EventGroup.NEAR_SECONDS, EventGroup.NEAR_LINES)
                    && explains(warning, first)) {
                group.addWarning(warning);
                if (warning.hasTopCause(Cause.LINK_DOWN)
                        && group.firstFault().equals(first)
                        && !first.hasTopCause(Cause.LINK_DOWN)) {
                    group.setFirstFault(warning);
                }
            }
        }
        warnings.removeAll(group.members());
    }

    private static boolean explains(LogEvent warning, LogEvent fault) {
        Cause cause = warning.causes().getFirst().cause();
        return fault.hasTopCause(cause)
                || (cause == Cause.LINK_DOWN
                        && (fault.hasTopCause(Cause.PEER_UNREACHABLE) || fault.role() == EventRole.FLUSH));
    }

    private Optional<EventGroup> nearest(LogEvent event) {
        return latest(group -> group.hasQueuePair(event) && group.isNear(event))
                .or(() -> latest(group -> group.isNear(event)
                        && group.members()
                                .getLast()
                                .line()
                                .file()
                                .equals(event.line().file())
                        && EventDistance.linesBetween(group.members().getLast(), event) <= 1))
                .or(() -> latest(group -> group.isNear(event)
                        && (event.role().canOpenIncident()
                                || EventDistance.seconds(group.firstFault(), event)
                                        .isPresent()
                                || EventDistance.sameFile(group.members().getLast(), event))));
    }

    private Optional<EventGroup> recurrence(LogEvent event) {
        return latest(group -> Correlation.same(group.firstFault(), event));
    }

    private Optional<EventGroup> outage(LogEvent event) {
        return latest(group -> group.firstFault().hasTopCause(Cause.LINK_DOWN)
                && !EventDistance.onOtherHosts(group.firstFault(), event));
    }

    private Optional<EventGroup> latest(Predicate<EventGroup> test) {
        return groups.reversed().stream().filter(test).findFirst();
    }

    private static String link(LogEvent event) {
        return event.host() + " " + event.codes().device();
    }
}
