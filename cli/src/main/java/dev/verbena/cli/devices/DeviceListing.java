package dev.verbena.cli.devices;

import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.ProviderInfo;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What {@code verbena devices} prints. */
public final class DeviceListing {
    private DeviceListing() {}

    public static void print(PrintWriter out, List<ProviderInfo> providers) {
        for (ProviderInfo provider : providers) {
            out.println(provider.name() + ": " + provider.summary());
            provider.warnings().forEach(warning -> out.println("  warning: " + warning));
            if (provider.devices().isEmpty()) {
                out.println("  no devices");
            }
            provider.devices().forEach(device -> print(out, device));
        }
    }

    private static void print(PrintWriter out, DeviceInfo device) {
        out.println("  device " + device.name());
        printFact(out, "transport", Text.lowerCase(device.transport()));
        List<String> capabilities = capabilities(device);
        printFact(out, "capabilities", capabilities.isEmpty() ? "none" : words(String.join(", ", capabilities)));
        for (Limit limit : Limit.values()) {
            long most = device.limit(limit);
            String value = limit.name().endsWith("_BYTES") && most % 1024 == 0
                    ? Sizes.format(most)
                    : String.format(Locale.ROOT, "%,d", most);
            printFact(out, "max " + words(Text.lowerCase(limit)), value);
        }
    }

    private static void printFact(PrintWriter out, String name, String value) {
        out.printf("    %-24s%s%n", name, value);
    }

    private static String words(String key) {
        return key.replace('_', ' ');
    }

    public static ObjectNode json(List<ProviderInfo> providers) {
        ObjectNode root = Json.object();
        ArrayNode list = root.putArray("providers");
        for (ProviderInfo provider : providers) {
            ObjectNode entry = list.addObject().put("name", provider.name()).put("summary", provider.summary());
            provider.warnings().forEach(entry.putArray("warnings")::add);
            ArrayNode devices = entry.putArray("devices");
            provider.devices().forEach(device -> describe(device, devices.addObject()));
        }
        return root;
    }

    private static void describe(DeviceInfo device, ObjectNode entry) {
        entry.put("name", device.name()).put("transport", Text.lowerCase(device.transport()));
        capabilities(device).forEach(entry.putArray("capabilities")::add);
        ObjectNode limits = entry.putObject("limits");
        for (Limit limit : Limit.values()) {
            limits.put(Text.lowerCase(limit), device.limit(limit));
        }
    }

    private static List<String> capabilities(DeviceInfo device) {
        return Arrays.stream(Capability.values())
                .filter(device::has)
                .map(Text::lowerCase)
                .toList();
    }
}
