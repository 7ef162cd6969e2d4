package dev.verbena.acceptance.adapter;

import dev.verbena.cli.devices.DeviceListing;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.ProviderInfo;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds and opens the adapter, in a JVM of its own. It prints what {@code verbena devices} would, and writes to a file
 * either the device's name and its address, on a line each, or why there is no adapter to test.
 */
public final class AdapterProbe {
    static final String PROVIDER = "ibverbs";
    static final int UNUSABLE = 2;

    /** IPv4 comes first. Only the device of {@code verbena run} has loopback, and its traffic had best stay there. */
    private static final Comparator<InetAddress> PREFERENCE = Comparator.comparing(
                    (InetAddress address) -> address instanceof Inet6Address)
            .thenComparing(address -> !address.isLoopbackAddress());

    private record Opened(String device, InetAddress address) {
        @Override
        public String toString() {
            return Addresses.format(address) + " (" + device + ")";
        }
    }

    private AdapterProbe() {}

    /** Takes the file's path, and an IP address or the name of a device. */
    public static void main(String[] arguments) throws IOException {
        Path answer = Path.of(arguments[0]);
        List<ProviderInfo> providers = Device.providers().stream()
                .filter(provider -> provider.name().equals(PROVIDER))
                .toList();
        DeviceListing.print(new PrintWriter(System.out, true, StandardCharsets.UTF_8), providers);
        try {
            Optional<InetAddress> address = literal(arguments[1]);
            Opened found = address.isPresent() ? open(address.get()) : find(arguments[1], providers);
            Files.writeString(answer, found.device() + "\n" + found.address().getHostAddress());
        } catch (IOException e) {
            List<String> lines = new ArrayList<>(List.of(e.getMessage()));
            providers.forEach(provider -> lines.addAll(provider.warnings()));
            List<String> usable = usable().stream().map(Opened::toString).toList();
            lines.add(
                    usable.isEmpty()
                            ? "No address of this host is on an adapter that can be opened."
                            : "These addresses are on adapters: " + String.join(", ", usable) + ".");
            Files.write(answer, lines);
            System.exit(UNUSABLE);
        }
    }

    /** A host's name is not looked up, since a mistyped device's name could then resolve to anything. */
    private static Optional<InetAddress> literal(String text) {
        try {
            return Optional.of(InetAddress.ofLiteral(text));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static Opened open(InetAddress address) throws IOException {
        if (NetworkInterface.getByInetAddress(address) == null) {
            throw new IOException("No interface of this host has the address " + Addresses.format(address) + ".");
        }
        try (Device device = Device.at(address, DeviceOptions.defaults().withProvider(PROVIDER))) {
            return new Opened(device.info().name(), address);
        }
    }

    private static Opened find(String name, List<ProviderInfo> providers) throws IOException {
        if (providers.stream()
                .flatMap(provider -> provider.devices().stream())
                .map(DeviceInfo::name)
                .noneMatch(name::equals)) {
            throw new IOException("'" + name + "' is neither an IP address nor an RDMA device of this host.");
        }
        return usable().stream()
                .filter(opened -> opened.device().equals(name))
                .findFirst()
                .orElseThrow(() -> new IOException("No IP address opens " + name + ". The tests connect through the"
                        + " RDMA CM, so its interface needs one: on InfiniBand, that is its IPoIB interface."));
    }

    /** Opening each address also finds those on VLANs and bonds. */
    private static List<Opened> usable() throws IOException {
        List<Opened> opened = new ArrayList<>();
        for (InetAddress address : NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> !(address instanceof Inet6Address && address.isLinkLocalAddress()))
                .sorted(PREFERENCE)
                .toList()) {
            try {
                opened.add(open(InetAddress.getByAddress(address.getAddress())));
            } catch (RdmaException e) {
                // Most of a host's addresses are on no adapter.
            }
        }
        return opened;
    }
}
