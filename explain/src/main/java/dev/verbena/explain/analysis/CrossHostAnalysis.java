package dev.verbena.explain.analysis;

import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Compares the events of several hosts, to find which host failed first and which peer the others blame. */
final class CrossHostAnalysis {
    private CrossHostAnalysis() {}

    static List<String> findings(ClassifiedIncident incident) {
        List<LogEvent> faults = incident.kinds().keySet().stream()
                .filter(member -> member.role() == EventRole.FAULT || member.role() == EventRole.FLUSH)
                .toList();
        return Stream.of(firstToFail(incident.firstFault(), faults), commonPeer(incident))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Returns the one peer that all the other hosts blame, if at least two hosts blame it. */
    static Optional<String> blamedPeer(ClassifiedIncident incident) {
        Map<String, Set<String>> blamedPeersByHost = blamedPeersByHost(incident);
        List<String> blamed = blamedPeersByHost.values().stream()
                .flatMap(Set::stream)
                .distinct()
                .filter(peer -> {
                    long reporters = blamedPeersByHost.values().stream()
                            .filter(peers -> peers.contains(peer))
                            .count();
                    // One host may disagree. It can be the blamed host itself, since a log does not tie host names to
                    // addresses.
                    return reporters >= 2 && reporters >= blamedPeersByHost.size() - 1;
                })
                .limit(2)
                .toList();
        return blamed.size() == 1 ? Optional.of(blamed.getFirst()) : Optional.empty();
    }

    private static Optional<String> commonPeer(ClassifiedIncident incident) {
        return blamedPeer(incident)
                .map(peer -> blamedPeersByHost(incident).values().stream()
                                .filter(peers -> peers.contains(peer))
                                .count() + " hosts complain of the same peer, " + peer
                        + ", so the fault is probably there or on its link.");
    }

    private static Map<String, Set<String>> blamedPeersByHost(ClassifiedIncident incident) {
        Map<String, Set<String>> blamedPeersByHost = new LinkedHashMap<>();
        for (LogEvent member : incident.kinds().keySet()) {
            if (member.role() == EventRole.FAULT && member.codes().peer() != null && Correlation.blamesPeer(member)) {
                blamedPeersByHost
                        .computeIfAbsent(name(member), _ -> new LinkedHashSet<>())
                        .add(member.codes().peer());
            }
        }
        return blamedPeersByHost;
    }

    private static Optional<String> firstToFail(LogEvent firstFault, List<LogEvent> faults) {
        List<LogEvent> elsewhere = faults.stream()
                .filter(fault -> EventDistance.onOtherHosts(firstFault, fault))
                .toList();
        if (elsewhere.isEmpty()) {
            return Optional.empty();
        }
        Optional<LogEvent> origin = elsewhere.stream()
                .filter(fault -> !Correlation.blamesPeer(fault))
                .findFirst();
        if (Correlation.blamesPeer(firstFault) && origin.isPresent()) {
            return Optional.of(
                    name(origin.get()) + " is the end that failed, at " + EventDistance.place(origin.get(), firstFault)
                            + ": " + origin.get().summary() + ". " + name(firstFault) + " only saw the result.");
        }
        LogEvent other = elsewhere.getFirst();
        String next = name(other) + " (" + EventDistance.place(other, firstFault) + ": " + other.summary() + ")";
        double seconds = EventDistance.seconds(firstFault, other).orElse(0);
        if (seconds > 0) {
            return Optional.of(name(firstFault) + " failed first, " + EventDistance.duration(seconds) + " before "
                    + next + ", if their clocks agree.");
        }
        return Optional.of(
                !Correlation.blamesPeer(firstFault) && Correlation.blamesPeer(other)
                        ? name(firstFault) + " failed first, and " + next + " saw the result."
                        : next + " failed too, and the logs have no times to say which was first.");
    }

    private static String name(LogEvent event) {
        return event.host().isEmpty() ? event.line().file() : event.host();
    }
}
