package dev.verbena.doctor;

import dev.verbena.doctor.check.HostChecks;
import dev.verbena.doctor.check.Unknowns;
import dev.verbena.doctor.compare.Comparisons;
import dev.verbena.doctor.evidence.SnapshotNames;
import dev.verbena.doctor.facts.Host;
import dev.verbena.doctor.settings.Selection;
import dev.verbena.verbs.host.HostText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Checks snapshots of hosts. */
public final class Doctor {
    private Doctor() {}

    /** Checks each snapshot, and compares them as the hosts of one job. It reads nothing but the snapshots. */
    public static Report check(List<Snapshot> snapshots) {
        List<Host> hosts = namedApart(snapshots);
        List<Finding> findings = new ArrayList<>();
        List<String> notChecked = new ArrayList<>();
        List<Selection> selections = hosts.stream().map(Selection::new).toList();
        for (Selection selection : selections) {
            Host host = selection.host();
            HostChecks.run(selection).forEach(found -> findings.add(new Finding(found, List.of(host.name()))));
            Unknowns.of(host).forEach(unknown -> notChecked.add(host.name() + ": " + HostText.printable(unknown)));
        }
        Comparisons.run(selections).forEach(found -> findings.add(new Finding(found.diagnosis(), found.hosts())));
        findings.sort(Comparator.comparing(Finding::severity));
        return new Report(hosts, List.copyOf(findings), List.copyOf(notChecked));
    }

    private static List<Host> namedApart(List<Snapshot> snapshots) {
        SnapshotNames names = new SnapshotNames();
        List<Host> hosts = new ArrayList<>();
        for (Snapshot snapshot : snapshots) {
            hosts.add(snapshot.host().withName(names.next(snapshot.name())));
        }
        return List.copyOf(hosts);
    }
}
