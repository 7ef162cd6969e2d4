package dev.verbena.cli.devices;

import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.GidInfo;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.PortInfo;
import dev.verbena.verbs.ProviderInfo;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What {@code verbena devices} prints for people. */
public final class DeviceListing {
    private static final String IPV4_PREFIX = "0000:0000:0000:0000:0000:ffff:";

    private DeviceListing() {}

    public static void print(PrintWriter out, List<ProviderInfo> providers) {
        for (ProviderInfo provider : providers) {
            out.println(provider.name() + ": " + provider.summary());
            if (provider.devices().isEmpty()) {
                out.println("  no devices");
            }
            provider.devices().forEach(device -> print(out, device));
        }
        // Last, where they do not scroll away.
        for (ProviderInfo provider : providers) {
            provider.warnings().forEach(warning -> out.println("warning (" + provider.name() + "): " + warning));
        }
    }

    private static void print(PrintWriter out, DeviceInfo device) {
        out.println("  device " + device.name() + (device.isUsable() ? "" : " (not usable: see the warnings)"));
        printFact(out, "transport", Text.lowerCase(device.transport()));
        device.firmware().ifPresent(firmware -> printFact(out, "firmware", firmware));
        device.ports().forEach(port -> print(out, port));
        if (!device.isUsable()) {
            return;
        }
        List<String> capabilities = capabilities(device);
        printFact(out, "capabilities", capabilities.isEmpty() ? "none" : words(String.join(", ", capabilities)));
        for (Limit limit : Limit.values()) {
            long most = device.limit(limit);
            String value = limit.name().endsWith("_BYTES") && most % 1024 == 0 ? Sizes.format(most) : grouped(most);
            printFact(out, "max " + words(Text.lowerCase(limit)), value);
        }
    }

    private static void print(PrintWriter out, PortInfo port) {
        String physical = port.physicalState().map(state -> " (" + state + ")").orElse("");
        printFact(out, "port " + port.number(), Text.lowerCase(port.state()) + physical);
        port.linkLayer().ifPresent(layer -> printFact(out, "  link layer", layer));
        port.rate().ifPresent(rate -> printFact(out, "  rate", rate));
        port.mtu().ifPresent(mtu -> printFact(out, "  MTU", grouped(mtu)));
        port.gids().forEach(gid -> printFact(out, "  GID " + gid.index(), describe(gid)));
        String errors = port.errors().entrySet().stream()
                .map(counter -> counter.getKey() + " " + grouped(counter.getValue()))
                .collect(Collectors.joining(", "));
        printFact(out, "  errors", errors.isEmpty() ? "none" : errors);
    }

    private static String describe(GidInfo gid) {
        StringBuilder text = new StringBuilder(gid.value());
        gid.type().ifPresent(type -> text.append("  ").append(type));
        gid.interfaceName().ifPresent(name -> text.append("  ").append(name));
        if (gid.value().startsWith(IPV4_PREFIX)) {
            text.append("  ").append(InetAddress.ofLiteral(gid.value()).getHostAddress());
        }
        return text.toString();
    }

    private static void printFact(PrintWriter out, String name, String value) {
        out.printf("    %-26s %s%n", name, value);
    }

    private static String grouped(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    private static String words(String key) {
        return key.replace('_', ' ');
    }

    static List<String> capabilities(DeviceInfo device) {
        return Arrays.stream(Capability.values())
                .filter(device::has)
                .map(Text::lowerCase)
                .toList();
    }
}
