package dev.verbena.ibverbs.survey;

import dev.verbena.verbs.PortInfo.State;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.PortDescription;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** Reads a device's ports from sysfs, which has everything but their MTU. */
final class SysfsPorts {
    private static final Pattern GID = Pattern.compile("[0-9a-f]{4}(:[0-9a-f]{4}){7}");

    /** On InfiniBand an unused slot still has the default subnet prefix. */
    private static final Pattern UNUSED_GID = Pattern.compile("(0000|fe80)(:0000){7}");

    private SysfsPorts() {}

    static List<PortDescription> of(Path device, boolean iwarp) {
        return Sysfs.numberedEntries(device.resolve("ports")).stream()
                .map(port -> read(port, iwarp))
                .toList();
    }

    static Transport transport(boolean iwarp, Optional<String> linkLayer) {
        if (iwarp) {
            return Transport.IWARP;
        }
        return linkLayer.equals(Optional.of("Ethernet")) ? Transport.ROCE : Transport.INFINIBAND;
    }

    private static PortDescription read(Path port, boolean iwarp) {
        Optional<String> linkLayer = Sysfs.text(port.resolve("link_layer"));
        return new PortDescription(
                Sysfs.number(port),
                state(Sysfs.label(port.resolve("state")).orElse("")),
                Sysfs.label(port.resolve("phys_state")),
                linkLayer,
                Sysfs.text(port.resolve("rate")),
                OptionalInt.empty(),
                gids(port, transport(iwarp, linkLayer)),
                ErrorCounters.of(port));
    }

    private static State state(String label) {
        return Arrays.stream(State.values())
                .filter(state -> state.name().equals(label))
                .findFirst()
                .orElse(State.UNKNOWN);
    }

    private static List<PortDescription.Gid> gids(Path port, Transport transport) {
        List<PortDescription.Gid> gids = new ArrayList<>();
        for (Path slot : Sysfs.numberedEntries(port.resolve("gids"))) {
            String value = Sysfs.text(slot).orElse("");
            if (GID.matcher(value).matches() && !UNUSED_GID.matcher(value).matches()) {
                int index = Sysfs.number(slot);
                gids.add(new PortDescription.Gid(
                        index,
                        value,
                        Sysfs.text(port.resolve("gid_attrs/types/" + index)).map(type -> gidType(type, transport)),
                        Sysfs.text(port.resolve("gid_attrs/ndevs/" + index))));
            }
        }
        return List.copyOf(gids);
    }

    /** The kernel calls every GID type other than RoCE v2 "IB/RoCE v1", so the transport must tell them apart. */
    private static String gidType(String kernelName, Transport transport) {
        if (!kernelName.equals("IB/RoCE v1")) {
            return kernelName;
        }
        return switch (transport) {
            case INFINIBAND -> "InfiniBand";
            case ROCE -> "RoCE v1";
            case IWARP -> "iWARP";
        };
    }
}
