package dev.verbena.explain.analysis;

import dev.verbena.explain.Moment;
import dev.verbena.explain.codes.DecodedField;
import dev.verbena.explain.codes.FaultCodes;
import dev.verbena.explain.crash.LinuxOopsParser;
import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Classifies each event of a group: it led up to the first fault, reports it, repeats it or follows from it. */
final class ClassifiedIncident {
    private static final double SAME_FAULT_SECONDS = 2;
    private static final int SAME_FAULT_LINES = 16;
    private static final int DETAIL_LINES = 6;

    private final LogEvent firstFault;
    private FaultCodes codes = FaultCodes.NONE;

    /** The first fault, followed by the other events that report the same fault. */
    private final List<LogEvent> faultReports = new ArrayList<>();

    /** The classification of every event except the details, in order. */
    private final Map<LogEvent, Moment.Kind> kinds = new LinkedHashMap<>();

    private final List<DecodedField> details = new ArrayList<>();

    ClassifiedIncident(EventGroup group) {
        firstFault = group.firstFault();
        codes = codes.orElse(firstFault.codes());
        faultReports.add(firstFault);
        LogEvent lastReport = null;
        for (LogEvent member : group.members()) {
            if (member.role() == EventRole.DETAIL) {
                takeDetail(member, lastReport);
            } else {
                Moment.Kind kind = member.equals(firstFault)
                        ? Moment.Kind.FAULT
                        : kinds.containsKey(firstFault) ? classifyLater(member) : classifyEarlier(member);
                kinds.put(member, kind);
                lastReport = member.role().canOpenIncident() ? member : lastReport;
            }
        }
        if (firstFault.role() == EventRole.WARNING) {
            of(Moment.Kind.CONSEQUENCE).stream()
                    .filter(member -> member.role().canOpenIncident())
                    .findFirst()
                    .ifPresent(this::takeCodes);
        }
    }

    LogEvent firstFault() {
        return firstFault;
    }

    /** Returns the first fault's codes, completed from the other reports of it and from nearby details. */
    FaultCodes codes() {
        return codes;
    }

    List<LogEvent> faultReports() {
        return Collections.unmodifiableList(faultReports);
    }

    Map<LogEvent, Moment.Kind> kinds() {
        return Collections.unmodifiableMap(kinds);
    }

    List<LogEvent> of(Moment.Kind kind) {
        return kinds.keySet().stream()
                .filter(member -> kinds.get(member) == kind)
                .toList();
    }

    String summary() {
        return firstFault.summary();
    }

    /** Returns the decoded values. If several have the same name, the first is kept. */
    List<DecodedField> fields() {
        Map<String, DecodedField> fields = new LinkedHashMap<>();
        Stream.of(
                        codes.toFields().stream(),
                        faultReports.stream().flatMap(report -> report.fields().stream()),
                        details.stream())
                .flatMap(Function.identity())
                .forEach(field -> fields.putIfAbsent(field.name(), field));
        return List.copyOf(fields.values());
    }

    List<Moment> timeline() {
        List<Moment> timeline = new ArrayList<>();
        kinds.forEach((member, kind) -> timeline.add(new Results.OfMoment(
                Results.line(member.line()),
                kind,
                member.summary(),
                EventDistance.seconds(firstFault, member),
                member.count())));
        return timeline;
    }

    private Moment.Kind classifyEarlier(LogEvent member) {
        return member.role() == EventRole.FLUSH
                        || (Correlation.blamesPeer(member) && member.role() == EventRole.FAULT && !member.isTitle())
                ? Moment.Kind.CONSEQUENCE
                : Moment.Kind.BEFORE;
    }

    private Moment.Kind classifyLater(LogEvent member) {
        if (reportsFirstFault(member)) {
            faultReports.add(member);
            if (EventDistance.onOtherHosts(firstFault, member)) {
                takeCodes(member);
            } else {
                codes = codes.orElse(member.codes());
            }
            return Moment.Kind.FAULT;
        }
        boolean repeats = member.role().canOpenIncident()
                && faultReports.stream().anyMatch(report -> Correlation.same(report, member));
        if (repeats
                && codes.vendorError() == null
                && codes.status() == member.codes().status()) {
            codes = codes.withVendorError(member.codes().vendorError());
        }
        return repeats ? Moment.Kind.REPEAT : Moment.Kind.CONSEQUENCE;
    }

    private boolean reportsFirstFault(LogEvent member) {
        LogEvent previous = faultReports.getLast();
        boolean elsewhere = EventDistance.onOtherHosts(firstFault, member);
        return (member.role().canOpenIncident()
                        || (member.role() == EventRole.WARNING && firstFault.role() != EventRole.WARNING))
                && firstFault.role() != EventRole.WARNING
                && (member.role() == EventRole.FLUSH) == (firstFault.role() == EventRole.FLUSH)
                && member.isCrash() == firstFault.isCrash()
                && (member.role() != EventRole.SYMPTOM || !member.format().equals(LinuxOopsParser.class))
                && codes.isConsistentWith(member.codes())
                && Correlation.canBeSameFault(codes, member.codes())
                && !Correlation.isReconnecting(firstFault, member)
                && !(elsewhere && Correlation.same(firstFault, member))
                && EventDistance.within(previous, member, SAME_FAULT_SECONDS, SAME_FAULT_LINES)
                && (!EventDistance.sameFile(previous, member)
                        || EventDistance.linesBetween(previous, member) <= SAME_FAULT_LINES)
                && faultReports.stream()
                        .noneMatch(report -> report.format().equals(member.format()) && !addsErrno(member));
    }

    private boolean addsErrno(LogEvent member) {
        return (codes.errno() == null && member.codes().errno() != null)
                || (codes.rejectReason() == null && member.codes().rejectReason() != null);
    }

    /**
     * Takes only the error codes from an event, since its queue pair, device and peer are not those of the first fault.
     */
    private void takeCodes(LogEvent other) {
        codes = codes.orElse(FaultCodes.NONE
                .withStatus(other.codes().status())
                .withVendorError(other.codes().vendorError())
                .withAsyncEvent(other.codes().asyncEvent()));
    }

    private void takeDetail(LogEvent detail, @Nullable LogEvent report) {
        if (report == null || !EventDistance.sameFile(report, detail)) {
            return;
        }
        long lines = EventDistance.linesBetween(report, detail);
        if (faultReports.contains(report) && lines <= SAME_FAULT_LINES) {
            details.addAll(detail.fields());
        }
        boolean ofTheFault = faultReports.contains(report)
                || (kinds.get(report) == Moment.Kind.REPEAT && detail.codes().qpn() == null);
        if (ofTheFault && lines <= DETAIL_LINES && (codes.status() != null || codes.asyncEvent() != null)) {
            codes = codes.orElse(detail.codes());
        }
    }
}
