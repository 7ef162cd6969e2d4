package dev.verbena.ibverbs.survey;

import dev.verbena.ibverbs.survey.VerbsDeviceList.Entry;
import dev.verbena.ibverbs.survey.VerbsDeviceList.Opened;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.spi.PortDescription;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The host's RDMA devices and warnings about them. It reads only files, so it works without rdma-core. */
public record Survey(List<DeviceAttributes> devices, List<String> warnings) {
    public static Survey of(String provider, HostEnvironment host, VerbsDeviceList library) {
        List<SysfsDevice> devices = SysfsDevice.all(host.root());
        return new Survey(
                devices.stream().map(device -> facts(provider, device, library)).toList(),
                Warnings.about(host, devices, library));
    }

    static Optional<Entry> entryFor(SysfsDevice device, VerbsDeviceList library) {
        return library instanceof VerbsDeviceList.Listed(List<Entry> entries)
                ? entries.stream()
                        .filter(entry -> Sysfs.printable(entry.name()).equals(device.name()))
                        .findFirst()
                : Optional.empty();
    }

    private static DeviceAttributes facts(String provider, SysfsDevice device, VerbsDeviceList library) {
        if (entryFor(device, library).orElse(null)
                instanceof Opened(DeviceAttributes facts, Map<Integer, Integer> mtus)) {
            return new DeviceAttributes(
                    provider,
                    device.name(),
                    facts.transport(),
                    facts.capabilities(),
                    facts.limits(),
                    true,
                    device.firmware(),
                    device.ports().stream().map(port -> withMtu(port, mtus)).toList());
        }
        return new DeviceAttributes(
                provider,
                device.name(),
                device.transport(),
                Set.of(),
                Map.of(),
                false,
                device.firmware(),
                device.ports());
    }

    private static PortDescription withMtu(PortDescription port, Map<Integer, Integer> mtus) {
        Integer mtu = mtus.get(port.number());
        return mtu == null ? port : port.withMtu(mtu);
    }
}
