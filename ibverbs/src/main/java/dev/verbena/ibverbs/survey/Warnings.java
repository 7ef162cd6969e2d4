package dev.verbena.ibverbs.survey;

import dev.verbena.ibverbs.survey.VerbsDeviceList.Refused;
import dev.verbena.verbs.host.RdmaDevice;
import dev.verbena.verbs.host.check.BasicChecks;
import dev.verbena.verbs.host.read.DeviceReader;
import dev.verbena.verbs.host.read.HostView;
import dev.verbena.verbs.host.read.MemlockReader;
import java.util.ArrayList;
import java.util.List;

/** Lists a host's problems, each with advice: those that {@link BasicChecks} finds, and the library's own refusals. */
public final class Warnings {
    private Warnings() {}

    public static String unknownTransport(String device) {
        return device
                + " is not an InfiniBand, RoCE or iWARP device. Like EFA and usNIC, it has no reliable connections,"
                + " so Verbena cannot use it.";
    }

    static List<String> about(HostView host, List<RdmaDevice> devices, VerbsDeviceList library) {
        List<String> warnings = new ArrayList<>();
        if (library instanceof VerbsDeviceList.Unavailable(String reason)) {
            warnings.add(reason);
        }
        BasicChecks.run(
                        devices,
                        DeviceReader.access(host, "rdma_cm"),
                        MemlockReader.read(host.process()),
                        device -> library instanceof VerbsDeviceList.Listed
                                && library.entryFor(device.name()).isEmpty())
                .forEach(found -> warnings.add(found.text() + " " + found.fix()));

        // The library also fails where a device file cannot be used, and that has been reported.
        List<RdmaDevice> reachable = devices.stream()
                .filter(device -> !device.fileAccess().isUnusable())
                .toList();
        for (RdmaDevice device : reachable) {
            if (library.entryFor(device.name()).orElse(null) instanceof Refused refused) {
                warnings.add(device.name() + " cannot be opened. " + refused.reason()
                        + " Look in the kernel's log, and in a container check that it may use the device.");
            } else if (library.entryFor(device.name()).orElse(null) instanceof VerbsDeviceList.Unsupported) {
                warnings.add(unknownTransport(device.name()));
            } else {
                warnings.addAll(AddressWarnings.reasons(device));
            }
        }
        if (!reachable.isEmpty() && library instanceof VerbsDeviceList.ListFailed(String reason)) {
            warnings.add("libibverbs cannot list the devices. " + reason + " Check what \"ibv_devices\" says.");
        }
        return List.copyOf(warnings);
    }
}
