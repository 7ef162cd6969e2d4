package dev.verbena.explain.hosts;

import dev.verbena.doctor.Finding;
import dev.verbena.doctor.evidence.SnapshotEvidence;
import dev.verbena.explain.advice.Suggestion;
import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.Certainty;
import dev.verbena.explain.situation.FailureKind;
import dev.verbena.explain.situation.Observation;
import dev.verbena.explain.situation.Situation;
import dev.verbena.explain.situation.Software;
import dev.verbena.verbs.Cause;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The suggestions of one failure, after the snapshots have supported some and ruled others out. */
public final class HostEvidence {
    /** A problem outranks every suggestion that has none. */
    private static final double PROBLEM_FACTOR = 1e6;

    private final Hosts hosts;
    private final Situation situation;
    private final HostScope scope;
    private final List<Finding> findings;
    private final List<Suggestion> suggestions = new ArrayList<>();
    private final Map<Suggestion, String> ruledOut = new LinkedHashMap<>();

    /**
     * Weighs a failure's suggestions against the hosts.
     *
     * @param logHost the host that logged the failure, or an empty string
     */
    public HostEvidence(Hosts all, Situation situation, String logHost) {
        hosts = all.only(new HostScope(all, situation, logHost).ends());
        this.situation = situation;
        scope = new HostScope(hosts, situation, logHost);
        findings = hosts.findings().stream().filter(scope::concerns).toList();
        List<Suggestion> weighed = new ArrayList<>();
        for (Suggestion suggestion : Suggestion.rank(situation)) {
            exclusion(suggestion)
                    .ifPresentOrElse(
                            reason -> ruledOut.put(suggestion, reason), () -> weighed.add(supported(suggestion)));
        }
        weighed.sort(Suggestion.BY_WEIGHT);
        // One finding may support several hypotheses.
        Set<String> steps = new HashSet<>();
        weighed.stream()
                .filter(suggestion -> steps.add(
                        suggestion.check() == null
                                ? suggestion.step()
                                : suggestion.candidate().why()))
                .forEach(suggestions::add);
    }

    /** Returns the suggestions that remain, the most likely first. */
    public List<Suggestion> suggestions() {
        return Collections.unmodifiableList(suggestions);
    }

    /** Returns why the snapshots rule a cause out, if they do so for each of its suggestions. */
    public Optional<String> against(Cause cause) {
        return suggestions.stream().anyMatch(suggestion -> suggestion.cause() == cause)
                ? Optional.empty()
                : ruledOut.keySet().stream()
                        .filter(suggestion -> suggestion.cause() == cause)
                        .findFirst()
                        .map(ruledOut::get);
    }

    /** Returns what the reader should know of the snapshots, apart from the findings that became suggestions. */
    public List<String> remarks() {
        if (hosts.isEmpty()) {
            return List.of();
        }
        List<String> remarks = new ArrayList<>();
        if (scope.localIsMissing()) {
            remarks.add("No snapshot has the name of the host that logged this, so they may be of other hosts.");
        }
        ruledOut.values().stream().distinct().forEach(remarks::add);
        if (suggestions.stream().allMatch(suggestion -> suggestion.check() == null)) {
            remarks.add("Nothing that the doctor finds in the snapshots explains this failure."
                    + (situation.involvesPeer() && hosts.names().size() == 1
                            ? " Add a snapshot of the other end."
                            : ""));
        }
        return remarks;
    }

    /** Returns the step that asks for snapshots, if there are none and they could settle one of the suggestions. */
    public Optional<String> request() {
        boolean helps = hosts.isEmpty()
                && situation.software() != Software.VERBENA
                && suggestions.stream()
                        .limit(3)
                        .anyMatch(suggestion -> linksOf(suggestion).findAny().isPresent());
        return Optional.of(
                        situation.involvesPeer()
                                ? "To tell these apart, run 'verbena doctor --json > HOST.json' where the program runs at each end, and explain again with --host and those files."
                                : "To tell these apart, explain again with '--host .' where the program runs.")
                .filter(_ -> helps);
    }

    private Suggestion supported(Suggestion suggestion) {
        if (suggestion.isContradicted() || findings.isEmpty()) {
            return suggestion;
        }
        return linksOf(suggestion)
                .flatMap(link -> findings.stream()
                        .filter(finding -> finding.check().equals(link.check()))
                        .flatMap(finding -> support(suggestion, link, finding).stream()))
                .min(Suggestion.BY_WEIGHT)
                .orElse(suggestion);
    }

    private Optional<Suggestion> support(Suggestion suggestion, CheckLinks.Link link, Finding finding) {
        if (finding.severity() == Finding.Severity.PROBLEM) {
            boolean sure = scope.isSureOf(finding)
                    && situation.kind() != FailureKind.UNKNOWN
                    && situation.kind() != FailureKind.FLUSH
                    && (finding.cause() != Cause.NO_GPU_DIRECT || Observation.GPU.holds(situation));
            return Optional.of(
                    supportedBy(suggestion, finding, PROBLEM_FACTOR, sure ? Certainty.CERTAIN : Certainty.LIKELY));
        }
        if (link.note() == CheckLinks.Note.ON_NAMED_DEVICE && !scope.isOnFailedDevice(finding)) {
            return Optional.empty();
        }
        Certainty certainty = link.note() == CheckLinks.Note.WEAK ? Certainty.POSSIBLE : Certainty.LIKELY;
        return Optional.of(supportedBy(suggestion, finding, link.note().factor, certainty));
    }

    private static Suggestion supportedBy(Suggestion suggestion, Finding finding, double factor, Certainty certainty) {
        String hosts = String.join(" and ", finding.hosts());
        String evidence = "On " + hosts + ", the doctor finds " + finding.check() + ". " + finding.text();
        // Only the cause that goes first shows its evidence for sure, so the step of a lesser one has it too.
        String fix = certainty == Certainty.CERTAIN ? "For " + finding.check() + " on " + hosts + ": " : evidence + " ";
        return suggestion.supportedBy(
                finding.check(), factor, new CandidateCause(finding.cause(), certainty, evidence), fix + finding.fix());
    }

    private Optional<String> exclusion(Suggestion suggestion) {
        if (!scope.isComplete()
                || linksOf(suggestion)
                        .anyMatch(link -> findings.stream().map(Finding::check).anyMatch(link.check()::equals))) {
            return Optional.empty();
        }
        return CheckLinks.EXCLUSIONS.stream()
                .filter(exclusion -> exclusion.hypotheses().contains(suggestion.hypothesis())
                        && exclusion.condition().holds(situation)
                        && (situation.involvesPeer() || !exclusion.check().endsWith("-differs"))
                        && scope.ends().stream()
                                .allMatch(name -> SnapshotEvidence.of(hosts.snapshot(name))
                                        .canRuleOut(exclusion.check())))
                .findFirst()
                .map(exclusion ->
                        "Ruled out by the snapshots: on " + names(scope.ends()) + ", " + exclusion.reason() + ".");
    }

    private static Stream<CheckLinks.Link> linksOf(Suggestion suggestion) {
        return CheckLinks.LINKS.stream().filter(link -> link.hypotheses().contains(suggestion.hypothesis()));
    }

    private static String names(List<String> names) {
        return names.size() > 2 ? "all " + names.size() + " hosts" : String.join(" and ", names);
    }
}
