package dev.verbena.verbs.spi;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Transport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What {@link DeviceInfo} shows. */
public record DeviceAttributes(
        String provider,
        String name,
        Transport transport,
        Set<Capability> capabilities,
        Map<Limit, Long> limits,
        boolean usable,
        Optional<String> firmware,
        List<PortDescription> ports) {

    /** A usable device, with no firmware version or ports. */
    public DeviceAttributes(
            String provider, String name, Transport transport, Set<Capability> capabilities, Map<Limit, Long> limits) {
        this(provider, name, transport, capabilities, limits, true, Optional.empty(), List.of());
    }
}
