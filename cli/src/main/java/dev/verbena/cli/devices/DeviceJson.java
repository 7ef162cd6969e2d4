package dev.verbena.cli.devices;

import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.GidInfo;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.PortInfo;
import dev.verbena.verbs.ProviderInfo;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What {@code verbena devices --json} prints. */
public final class DeviceJson {
    private DeviceJson() {}

    public static ObjectNode of(List<ProviderInfo> providers) {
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
        entry.put("name", device.name())
                .put("transport", Text.lowerCase(device.transport()))
                .put("usable", device.isUsable());
        put(entry, "firmware", device.firmware());
        ArrayNode ports = entry.putArray("ports");
        device.ports().forEach(port -> describe(port, ports.addObject()));
        if (!device.isUsable()) {
            entry.putNull("capabilities").putNull("limits");
            return;
        }
        DeviceListing.capabilities(device).forEach(entry.putArray("capabilities")::add);
        ObjectNode limits = entry.putObject("limits");
        for (Limit limit : Limit.values()) {
            limits.put(Text.lowerCase(limit), device.limit(limit));
        }
    }

    private static void describe(PortInfo port, ObjectNode entry) {
        entry.put("number", port.number()).put("state", Text.lowerCase(port.state()));
        put(entry, "physical_state", port.physicalState());
        put(entry, "link_layer", port.linkLayer());
        put(entry, "rate", port.rate());
        port.mtu().ifPresentOrElse(mtu -> entry.put("mtu", mtu), () -> entry.putNull("mtu"));
        ArrayNode gids = entry.putArray("gids");
        port.gids().forEach(gid -> describe(gid, gids.addObject()));
        port.errors().forEach(entry.putObject("errors")::put);
    }

    private static void describe(GidInfo gid, ObjectNode entry) {
        entry.put("index", gid.index()).put("gid", gid.value());
        put(entry, "type", gid.type());
        put(entry, "interface", gid.interfaceName());
    }

    private static void put(ObjectNode entry, String key, Optional<String> value) {
        value.ifPresentOrElse(text -> entry.put(key, text), () -> entry.putNull(key));
    }
}
