package dev.verbena.soft.roce.port;

import dev.verbena.verbs.Transport;
import dev.verbena.verbs.host.Port;
import dev.verbena.verbs.host.RdmaDevice;
import dev.verbena.verbs.host.read.DeviceReader;
import dev.verbena.verbs.host.read.HostView;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** Finds the adapter that does RoCEv2 at an address. Such a NIC can take UDP port 4791 before the kernel sees it. */
public interface RoceAdapters {
    /** For a network that is not the host's. */
    RoceAdapters NONE = _ -> Optional.empty();

    /** The name of the RDMA device. It may take a while, since it reads sysfs. */
    Optional<String> nameAt(InetAddress address);

    static RoceAdapters ofThisHost() {
        return address -> of(HostView.ofThisProcess()).nameAt(address);
    }

    static RoceAdapters of(HostView host) {
        return address -> DeviceReader.devices(host).orElse(List.of()).stream()
                .filter(device -> device.parentInterface().isEmpty() && !device.isOfVerbenaRun())
                .filter(device -> device.ports().stream().anyMatch(port -> hasGid(device, port, address)))
                .map(RdmaDevice::name)
                .findFirst();
    }

    /** RoCE v1 has an EtherType of its own, and leaves UDP alone. */
    private static boolean hasGid(RdmaDevice device, Port port, InetAddress address) {
        return device.transportOf(port).equals(Optional.of(Transport.ROCE))
                && port.gids().used().stream()
                        .anyMatch(gid -> gid.isRoceV2() && gid.address().equals(address));
    }
}
