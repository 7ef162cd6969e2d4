package dev.verbena.acceptance.adapter;

import static java.util.stream.Collectors.joining;

import dev.verbena.cli.output.Text;
import dev.verbena.verbs.host.Port;
import dev.verbena.verbs.host.RdmaDevice;
import dev.verbena.verbs.host.read.DeviceReader;
import dev.verbena.verbs.host.read.HostView;
import dev.verbena.verbs.support.Addresses;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The device under test, as sysfs shows it.
 *
 * @param ipv6 an IPv6 address of the same interface, other than a link-local one
 */
record Adapter(RdmaDevice device, InetAddress address, String interfaceName, Optional<InetAddress> ipv6) {
    static Adapter of(String name, InetAddress address) throws IOException {
        RdmaDevice device = DeviceReader.devices(HostView.ofThisProcess()).orElse(List.of()).stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IOException(name + " is not in /sys/class/infiniband"));
        NetworkInterface link = NetworkInterface.getByInetAddress(address);
        Optional<InetAddress> ipv6 = Stream.concat(Stream.of(address), link.inetAddresses())
                .filter(each -> each instanceof Inet6Address && !each.isLinkLocalAddress())
                .map(each -> InetAddress.ofLiteral(each.getHostAddress().replaceFirst("%.*", "")))
                .findFirst();
        return new Adapter(device, address, link.getName(), ipv6);
    }

    String addressText() {
        return Addresses.format(address);
    }

    /**
     * {@code rxe} or {@code siw}, if that is the driver. Sysfs names neither, and anyone may rename a device. But only rxe
     * names a parent interface, and siw is the only iWARP driver with no hardware below it.
     */
    Optional<String> kernelSoftwareDriver() {
        if (device.isOfVerbenaRun() || device.driver().isPresent()) {
            return Optional.empty();
        }
        if (device.parentInterface().isPresent()) {
            return Optional.of("rxe");
        }
        return device.isIwarp() && device.pciAddress().isEmpty() ? Optional.of("siw") : Optional.empty();
    }

    /** The suite goes by the device's name, which is believed only if the driver agrees. */
    boolean hasKernelFaults() {
        return kernelSoftwareDriver().filter(device.name()::startsWith).isPresent();
    }

    Optional<Port> port() {
        return device.ports().stream()
                .filter(port -> device.ports().size() == 1 || port.interfaces().contains(interfaceName))
                .findFirst();
    }

    /** The slot of the RoCE v2 GID that holds the address, if there is one. */
    Optional<Integer> roceGidIndex() {
        return port().filter(_ -> !device.isIwarp()).stream()
                .flatMap(port -> port.gids().used().stream())
                .filter(gid -> gid.type().equals(Optional.of("RoCE v2")))
                .filter(gid -> InetAddress.ofLiteral(gid.value()).equals(address))
                .map(gid -> gid.index())
                .findFirst();
    }

    void describe(Report report) {
        report.fact("Device", device.name() + " at " + addressText() + " on " + interfaceName);
        String driver = device.isOfVerbenaRun()
                ? "verbena run"
                : kernelSoftwareDriver().or(device::driver).orElse("unknown");
        report.fact(
                "Driver",
                join(Stream.of(
                        Optional.of(driver),
                        device.driverVersion().map("version "::concat),
                        device.firmware().map("firmware "::concat),
                        device.boardId().map("board "::concat),
                        device.pciAddress().map("PCI "::concat))));
        port().ifPresent(port -> report.fact(
                "Port",
                join(Stream.of(
                        Optional.of(Integer.toString(port.number())),
                        device.transportOf(port).map(Text::lowerCase),
                        port.state(),
                        port.rate()))));
        if (device.isOfVerbenaRun() || kernelSoftwareDriver().isPresent()) {
            report.note(device.name() + " is a software device, so this report says nothing about an adapter.");
        }
        if (hasKernelFaults()) {
            report.note("The known faults of " + driver + " are excused.");
        } else if (kernelSoftwareDriver().isPresent()) {
            report.note("The known faults of " + driver + " are excused only if the device's name begins with that.");
        }
    }

    private static String join(Stream<Optional<String>> parts) {
        return parts.flatMap(Optional::stream).collect(joining(", "));
    }
}
