package dev.verbena.doctor.evidence;

import static java.util.Objects.requireNonNull;

import dev.verbena.doctor.check.Coverage;
import dev.verbena.doctor.facts.Host;
import dev.verbena.verbs.host.Gid;
import java.net.InetAddress;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a snapshot says about a log: whether the log names its host, and which faults it rules out. */
public final class SnapshotEvidence {
    private static volatile @Nullable Function<Object, Host> hostOfSnapshot;

    private final Host host;

    private SnapshotEvidence(Host host) {
        this.host = host;
    }

    /** {@code Snapshot} installs it, so it is there for any caller that has a snapshot. */
    public static void install(Function<Object, Host> installed) {
        hostOfSnapshot = installed;
    }

    /** Takes a {@code Snapshot}. To name that type here would put the two packages in a cycle. */
    public static SnapshotEvidence of(Object snapshot) {
        return new SnapshotEvidence(requireNonNull(hostOfSnapshot).apply(snapshot));
    }

    /** Its IP addresses and the GIDs of its RDMA ports, as far as they are known. A GID that maps an IPv4 address is that. */
    public List<InetAddress> addresses() {
        return Stream.concat(
                        host.network().addresses().stream(),
                        host.ports().stream()
                                .flatMap(port -> port.gids().stream())
                                .filter(gid -> !host.network().isForeign(gid))
                                .map(Gid::address))
                .distinct()
                .toList();
    }

    /**
     * Whether the host is known to be free of a check's fault when the check finds nothing. It is false if the
     * snapshot lacks the facts, or if the check does not find every case.
     */
    public boolean canRuleOut(String check) {
        return Coverage.canRuleOut(host, check);
    }
}
