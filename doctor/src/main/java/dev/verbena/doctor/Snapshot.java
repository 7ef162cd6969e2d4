package dev.verbena.doctor;

import dev.verbena.doctor.evidence.SnapshotEvidence;
import dev.verbena.doctor.facts.Host;
import dev.verbena.doctor.json.SnapshotFormat;
import dev.verbena.doctor.read.HostReader;
import dev.verbena.doctor.read.Source;
import dev.verbena.verbs.host.HostText;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;

/**
 * The facts about a host that concern RDMA, as one process saw them. Taking one needs no root and no rdma-core, and
 * changes nothing. Of the environment, it holds only the variables that concern RDMA. It is immutable.
 */
public final class Snapshot {
    static {
        SnapshotEvidence.install(snapshot -> ((Snapshot) snapshot).host);
    }

    private final Host host;

    private Snapshot(Host host) {
        this.host = host;
    }

    /**
     * Looks at this host as this process sees it. If the host has an RDMA device and {@code /etc/hosts} lacks the host's
     * name, the name is resolved, for at most 3 s.
     *
     * @throws IOException if the thread is interrupted
     */
    public static Snapshot take() throws IOException {
        return new Snapshot(HostReader.read(Source.ofThisProcess()));
    }

    /**
     * Looks at this host with another process's limits, environment, capabilities and namespaces.
     *
     * @throws IOException if there is no such process, or this one may not look at it
     */
    public static Snapshot ofProcess(long pid) throws IOException {
        return new Snapshot(HostReader.read(Source.ofProcess(pid)));
    }

    /**
     * Reads a copy of a host's files, such as an unpacked sosreport. What the copy does not hold is unknown.
     *
     * @throws IOException if the folder has neither {@code sys} nor {@code proc}
     */
    public static Snapshot ofRoot(Path root) throws IOException {
        return new Snapshot(HostReader.read(Source.ofRoot(root)));
    }

    /**
     * Reads a file that {@link Report#toJson} or {@code verbena doctor --json} wrote. It has one snapshot or more.
     *
     * @throws IOException if the file is no snapshot, is damaged, or has a newer format
     */
    public static List<Snapshot> read(Path file) throws IOException {
        return SnapshotFormat.read(file).stream().map(Snapshot::new).toList();
    }

    /** The host's name. */
    public String name() {
        return HostText.printable(host.name());
    }

    /** The names of its RDMA devices, such as {@code mlx5_0}. */
    public List<String> devices() {
        return host.knownDevices().stream()
                .map(device -> HostText.printable(device.name()))
                .toList();
    }

    /** The IP addresses that are known to be on an RDMA device, without the link-local ones. */
    public List<InetAddress> rdmaAddresses() {
        return host.ports().stream()
                .flatMap(port -> host.network().addressesOf(port).stream())
                .distinct()
                .toList();
    }

    Host host() {
        return host;
    }

    @Override
    public String toString() {
        return name();
    }
}
