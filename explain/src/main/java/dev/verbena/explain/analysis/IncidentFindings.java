package dev.verbena.explain.analysis;

import dev.verbena.explain.Moment;
import dev.verbena.explain.codes.IbvEventType;
import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.verbs.Cause;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes an incident's findings: the conclusions from comparing its events with each other and with the first incident.
 */
final class IncidentFindings {
    /** A repeat that comes later than this is a new occurrence, and not the same one seen on another queue pair. */
    private static final double RECURS_SECONDS = 1;

    private final ClassifiedIncident incident;
    private final LogEvent firstFault;
    private final Set<String> findings = new LinkedHashSet<>();

    private IncidentFindings(ClassifiedIncident incident) {
        this.incident = incident;
        firstFault = incident.firstFault();
    }

    static List<String> of(ClassifiedIncident incident, List<ClassifiedIncident> all) {
        IncidentFindings findings = new IncidentFindings(incident);
        incident.faultReports().forEach(report -> findings.findings.addAll(report.findings()));
        findings.addEarlierEvents();
        findings.addConsequences();
        findings.addHarmlessEvents();
        findings.addRepeats();
        findings.findings.addAll(CrossHostAnalysis.findings(incident));
        findings.addRelationToFirstIncident(all);
        return List.copyOf(findings.findings);
    }

    private void addEarlierEvents() {
        incident.of(Moment.Kind.BEFORE).stream()
                .filter(before -> !before.isTitle()
                        && !before.hasTopCause(Cause.FLUSHED_ONLY)
                        && !Correlation.same(before, firstFault))
                .findFirst()
                .ifPresent(before ->
                        findings.add((firstFault.isCrash() ? "The trigger came earlier, at " : "Before it, at ")
                                + place(before) + ": " + before.summary() + "." + earlierFollowUps()));
        List<LogEvent> others = incident.faultReports().stream()
                .skip(1)
                .filter(report -> !EventDistance.onOtherHosts(firstFault, report))
                .toList();
        if (!others.isEmpty()) {
            findings.add("The same fault is also reported at "
                    + others.stream().map(this::place).distinct().limit(4).collect(Collectors.joining(", ")) + ".");
        }
    }

    private String earlierFollowUps() {
        return incident.of(Moment.Kind.BEFORE).stream()
                .filter(before -> before.role() == EventRole.FOLLOW_UP)
                .limit(2)
                .map(before -> " Then " + before.summary() + ", at " + place(before) + ".")
                .collect(Collectors.joining());
    }

    private void addConsequences() {
        List<LogEvent> consequences = incident.of(Moment.Kind.CONSEQUENCE);
        List<LogEvent> flushes = consequences.stream()
                .filter(member -> member.role() == EventRole.FLUSH)
                .toList();
        if (!flushes.isEmpty()) {
            long count = total(flushes);
            boolean printedFirst = incident.kinds().keySet().stream()
                    .takeWhile(member -> !member.equals(firstFault))
                    .anyMatch(flushes::contains);
            findings.add((count == 1 ? "1 flush follows" : String.format(Locale.ROOT, "%,d flushes follow", count))
                    + " from it, and " + (count == 1 ? "is no fault." : "are not faults.")
                    + (printedFirst ? " The one at " + place(flushes.getFirst()) + " only printed first." : ""));
        }
        consequences.stream()
                .filter(member -> member.codes().asyncEvent() == IbvEventType.QP_LAST_WQE_REACHED)
                .findFirst()
                .ifPresent(
                        event -> findings.add(
                                "Event 16 at " + place(event)
                                        + " is QP_LAST_WQE_REACHED, a normal result of the error state. A disconnect after it is the software's answer to that."));
        consequences.stream()
                .filter(member -> member.role() == EventRole.RECOVERY)
                .findFirst()
                .filter(_ -> firstFault.hasTopCause(Cause.LINK_DOWN))
                .ifPresent(
                        up -> findings.add("The port came back" + later(firstFault, up) + ", at " + place(up) + "."));
    }

    private void addHarmlessEvents() {
        String events = incident.of(Moment.Kind.CONSEQUENCE).stream()
                .map(member -> member.codes().asyncEvent())
                .filter(Objects::nonNull)
                .filter(event -> !event.isFault() && event != IbvEventType.QP_LAST_WQE_REACHED)
                .distinct()
                .map(event -> event.code + " " + event)
                .collect(Collectors.joining(", "));
        if (!events.isEmpty()) {
            findings.add("The events after it are no faults: " + events + ".");
        }
    }

    private void addRepeats() {
        List<LogEvent> repeats = incident.of(Moment.Kind.REPEAT);
        if (repeats.isEmpty()) {
            return;
        }
        Optional<LogEvent> recurrence = repeats.stream()
                .filter(repeat -> EventDistance.seconds(firstFault, repeat).orElse(0) > RECURS_SECONDS)
                .findFirst();
        if (recurrence.isPresent()) {
            Long qpn = recurrence.get().codes().qpn();
            findings.add("It recurs" + later(firstFault, recurrence.get()) + ", at " + place(recurrence.get())
                    + (qpn == null || qpn.equals(incident.codes().qpn())
                            ? "."
                            : ", on a new queue pair, " + Numbers.hex(qpn) + "."));
        }
        long queuePairs = Stream.concat(Stream.of(firstFault), repeats.stream())
                .map(repeat -> repeat.codes().qpn())
                .filter(Objects::nonNull)
                .distinct()
                .count();
        long count = total(repeats);
        if (recurrence.isEmpty()
                && count == 1
                && incident.codes().qpn() != null
                && incident.codes().qpn().equals(repeats.getFirst().codes().qpn())) {
            findings.add("The message at " + place(repeats.getFirst()) + " is the same event, on the same queue pair.");
        } else if (recurrence.isEmpty() || count > incident.faultReports().size()) {
            findings.add(
                    "It appears " + (count == 1 ? "once more" : String.format(Locale.ROOT, "%,d more times", count))
                            + (queuePairs > 1
                                    ? ", on " + (count > repeats.size() ? "at least " : "") + queuePairs
                                            + " queue pairs in all."
                                    : "."));
        }
    }

    private void addRelationToFirstIncident(List<ClassifiedIncident> all) {
        LogEvent first = all.getFirst().firstFault();
        OptionalDouble after = EventDistance.seconds(first, firstFault);
        if (!Correlation.isOutage(firstFault) || first.equals(firstFault)) {
            return;
        }
        if (Correlation.blamesPeer(first)
                && EventDistance.within(first, firstFault, EventGroup.NEAR_SECONDS, EventGroup.NEAR_LINES)) {
            findings.add("This is close to the fault at " + place(first) + ", and may be its cause, reported late.");
        } else if (after.orElse(0) > RECURS_SECONDS) {
            boolean returns =
                    incident.kinds().keySet().stream().anyMatch(member -> member.role() == EventRole.RECOVERY);
            findings.add("This came " + EventDistance.duration(after.orElse(0)) + " after the fault at " + place(first)
                    + ", so it did not cause that."
                    + (returns
                            ? " A port that drops and returns would fit a directly cabled peer that rebooted; that is a guess."
                            : ""));
        }
    }

    private static String later(LogEvent from, LogEvent to) {
        OptionalDouble seconds = EventDistance.seconds(from, to);
        return seconds.orElse(-1) < 0 ? "" : " " + EventDistance.duration(seconds.orElse(0)) + " later";
    }

    private static long total(List<LogEvent> events) {
        return events.stream().mapToLong(event -> event.count()).sum();
    }

    private String place(LogEvent event) {
        return EventDistance.place(event, firstFault);
    }
}
