package dev.verbena.explain.hosts;

import static java.util.Objects.requireNonNull;

import dev.verbena.doctor.Doctor;
import dev.verbena.doctor.Finding;
import dev.verbena.doctor.Snapshot;
import dev.verbena.doctor.evidence.SnapshotEvidence;
import dev.verbena.doctor.evidence.SnapshotNames;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Snapshots of hosts, with what the doctor finds in them. */
public final class Hosts {
    public static final Hosts NONE = new Hosts(Map.of(), List.of());

    private final Map<String, Snapshot> byName;
    private final List<Finding> findings;
    private final Map<List<String>, Hosts> subsets = new HashMap<>();

    private Hosts(Map<String, Snapshot> byName, List<Finding> findings) {
        this.byName = byName;
        this.findings = findings;
    }

    public static Hosts of(List<Snapshot> snapshots) {
        if (snapshots.isEmpty()) {
            return NONE;
        }
        Map<String, Snapshot> byName = new LinkedHashMap<>();
        SnapshotNames names = new SnapshotNames();
        for (Snapshot snapshot : snapshots) {
            byName.put(names.next(snapshot.name()), snapshot);
        }
        return new Hosts(byName, Doctor.check(snapshots).findings());
    }

    public boolean isEmpty() {
        return byName.isEmpty();
    }

    public List<String> names() {
        return List.copyOf(byName.keySet());
    }

    public List<Finding> findings() {
        return findings;
    }

    /** Checks some of the hosts by themselves, because a comparison of all does not say which two disagree. */
    Hosts only(List<String> names) {
        return names.isEmpty() || names.size() == byName.size()
                ? this
                : subsets.computeIfAbsent(
                        names, _ -> of(names.stream().map(this::snapshot).toList()));
    }

    Snapshot snapshot(String name) {
        return requireNonNull(byName.get(name));
    }

    /** Returns the names of the snapshots of a host that a log names, by its name or by an address. */
    List<String> matching(String nameOrAddress) {
        return names().stream()
                .filter(name -> isOf(snapshot(name), nameOrAddress))
                .toList();
    }

    private static boolean isOf(Snapshot snapshot, String nameOrAddress) {
        // Lustre writes its network after an address, IPv6 its scope, and Mooncake a port and a device.
        String host = nameOrAddress.replaceFirst("[@%].*", "").replaceFirst("^([^:]+):\\d+$", "$1");
        try {
            InetAddress address = InetAddress.ofLiteral(host);
            return !address.isLoopbackAddress()
                    && SnapshotEvidence.of(snapshot).addresses().contains(address);
        } catch (IllegalArgumentException _) {
            return firstLabel(snapshot.name()).equalsIgnoreCase(firstLabel(host));
        }
    }

    private static String firstLabel(String name) {
        return name.replaceFirst("\\..*", "");
    }
}
