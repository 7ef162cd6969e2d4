package dev.verbena.doctor.check;

import dev.verbena.doctor.facts.DevicePort;
import dev.verbena.doctor.facts.Host;
import dev.verbena.doctor.settings.Middleware;
import dev.verbena.doctor.settings.Selection;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.host.RdmaDevice;
import dev.verbena.verbs.host.check.BasicChecks;
import dev.verbena.verbs.host.check.Diagnosis;
import dev.verbena.verbs.support.ShellWords;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Checks for what is peculiar to a kind of device. */
final class DeviceChecks {
    private DeviceChecks() {}

    static Stream<Diagnosis> run(Selection selection) {
        Host host = selection.host();
        return Stream.concat(
                host.knownDevices().stream().flatMap(device -> nodeGuid(selection, device).stream()),
                Stream.of(efa(host), iwpmd(host), rocePort(host)).flatMap(Optional::stream));
    }

    private static Optional<Diagnosis> nodeGuid(Selection selection, RdmaDevice device) {
        if (!device.hasZeroNodeGuid()) {
            return Optional.empty();
        }
        if (device.fileAccess().isUnusable() && !selection.inUse().isEmpty()) {
            // It is another pod's.
            return Optional.empty();
        }
        // NCCL connects without the RDMA CM, and many of its clusters leave the GUIDs at zero.
        Host host = selection.host();
        boolean forNccl = Middleware.NCCL.devices(host).isPresent()
                || Middleware.NCCL.gidIndex(host).isPresent();
        // A host's spare virtual functions have no GUID, and nothing uses them.
        boolean used = selection.inUse().isEmpty()
                || selection.dataPorts().stream().anyMatch(port -> port.device().equals(device));
        return Optional.of(HostCheck.NODE_GUID_ZERO.problemIf(
                used && !forNccl,
                List.of(device.name()),
                "The node GUID of " + device.name() + " is 0000:0000:0000:0000, as that of a new virtual function is."
                        + " librdmacm tells devices apart by it, so connections through the RDMA CM fail or crash.",
                BasicChecks.fixForZeroNodeGuid(device)));
    }

    private static Optional<Diagnosis> efa(Host host) {
        List<String> names = names(host, RdmaDevice::isEfa);
        if (names.isEmpty()) {
            return Optional.empty();
        }
        Optional<String> wantsRc = Middleware.setting(host, "FI_PROVIDER", value -> value.matches("(?i)verbs(;\\w+)?"))
                .or(() -> Middleware.setting(host, "NCCL_NET", "IB"::equalsIgnoreCase))
                .or(() ->
                        Middleware.setting(host, "NVSHMEM_REMOTE_TRANSPORT", value -> value.matches("(?i)ibrc|ibdevx")))
                .filter(_ -> names.size() == host.knownDevices().size());
        return Optional.of(HostCheck.EFA_NO_RC.problemIf(
                wantsRc.isPresent(),
                names,
                "The adapter of " + Wording.list(names)
                        + " is EFA, which has no reliable connections (RC) and no RDMA CM."
                        + " A program that needs them fails to create its queue pairs"
                        + wantsRc.map(setting -> ", and " + setting + " asks for them.")
                                .orElse("."),
                "Use libfabric, with \"export FI_PROVIDER=efa\", and for NCCL the plug-in aws-ofi-nccl."));
    }

    /** siw tells the port mapper to leave its ports alone. */
    private static Optional<Diagnosis> iwpmd(Host host) {
        List<String> names = names(host, device -> device.isIwarp() && Drivers.isAdapter(device));
        if (names.isEmpty() || !host.iwpmdRuns().orElse(false)) {
            return Optional.empty();
        }
        return Optional.of(HostCheck.IWPMD_RUNNING.note(
                names,
                "iwpmd runs, so a listener on " + Wording.list(names)
                        + " gets another TCP port than it asked for. A peer"
                        + " with no port mapper, such as Verbena's software iWARP, cannot reach it.",
                "For such peers, run \"systemctl mask --now iwpmd\" here. Linux peers can run iwpmd too."));
    }

    private static Optional<Diagnosis> rocePort(Host host) {
        List<DevicePort> roce =
                host.ports().stream().filter(port -> port.is(Transport.ROCE)).toList();
        List<DevicePort> adapters = roce.stream()
                .filter(port -> port.port().isActive() && Drivers.isAdapter(port.device()))
                .toList();
        List<DevicePort> rxe =
                roce.stream().filter(port -> Drivers.is(port.device(), "rxe")).toList();
        for (DevicePort soft : rxe) {
            Optional<String> name = host.network().interfaceOf(soft);
            for (DevicePort adapter : adapters) {
                if (name.isPresent() && name.equals(host.network().interfaceOf(adapter))) {
                    return Optional.of(HostCheck.ROCE_PORT_TAKEN.problem(
                            Wording.deviceNames(List.of(soft, adapter)),
                            soft.device().name() + " runs on " + name.get() + ", where the adapter "
                                    + adapter.device().name() + " takes every packet to UDP port 4791. So "
                                    + soft.device().name() + " receives nothing.",
                            "Run \"rdma link delete "
                                    + ShellWords.quote(soft.device().name()) + "\", and use the adapter."));
                }
            }
        }
        if (!rxe.isEmpty() && host.network().rocePortBound().orElse(true)) {
            return Optional.of(
                    HostCheck.ROCE_PORT_TAKEN.note(
                            Wording.deviceNames(rxe),
                            "Linux's rxe (" + Wording.list(Wording.deviceNames(rxe))
                                    + ") holds UDP port 4791 at every address, so"
                                    + " Verbena's software RoCE and \"verbena run\" cannot start in this network namespace.",
                            "Use rxe itself, with \"--provider ibverbs\", or delete its links and run \"modprobe -r rdma_rxe\"."));
        }
        return adapters.isEmpty()
                ? Optional.empty()
                : Optional.of(HostCheck.ROCE_PORT_TAKEN.note(
                        Wording.deviceNames(adapters),
                        "The adapter of " + Wording.list(adapters)
                                + " takes the packets to UDP port 4791 on its interface."
                                + " That matters only to Verbena's software RoCE, which receives nothing there.",
                        "Use the adapter itself, with \"--provider ibverbs\"."));
    }

    private static List<String> names(Host host, Predicate<RdmaDevice> test) {
        return host.knownDevices().stream().filter(test).map(RdmaDevice::name).toList();
    }
}
