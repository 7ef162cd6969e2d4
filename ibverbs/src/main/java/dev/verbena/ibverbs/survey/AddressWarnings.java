package dev.verbena.ibverbs.survey;

import dev.verbena.verbs.Transport;
import dev.verbena.verbs.host.Port;
import dev.verbena.verbs.host.RdmaDevice;
import dev.verbena.verbs.host.check.BasicChecks;
import dev.verbena.verbs.host.read.DeviceReader;
import dev.verbena.verbs.host.read.HostView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says why no IP address selects a device that looks healthy. */
public final class AddressWarnings {
    private AddressWarnings() {}

    /** The reasons for all of the host's devices, each with its cure. */
    public static List<String> reasons(HostView host) {
        return DeviceReader.devices(host).orElse(List.of()).stream()
                .flatMap(device ->
                        device.isEfa() ? Stream.of(Warnings.unknownTransport(device.name())) : reasons(device).stream())
                .toList();
    }

    static List<String> reasons(RdmaDevice device) {
        List<String> reasons = new ArrayList<>();
        // librdmacm looks up no device for a GUID of 0 (ucma_query_addr in rdma-core).
        if (device.hasZeroNodeGuid()) {
            reasons.add(
                    "The node GUID of " + device.name() + " is 0, as that of a new virtual function is, so librdmacm"
                            + " does not find it at any address. " + BasicChecks.fixForZeroNodeGuid(device));
        }
        for (Port port : device.ports()) {
            if (port.isActive()
                    && device.transportOf(port).equals(Optional.of(Transport.INFINIBAND))
                    && port.interfaceName().isEmpty()) {
                reasons.add(
                        "Port " + port.number() + " of " + device.name() + " has no IPoIB interface, so no IP address"
                                + " selects it. Run \"modprobe ib_ipoib\" and give the interface an address, or open the port with"
                                + " Device.named and connect with QueuePair.modify.");
            }
        }
        return reasons;
    }
}
