package dev.verbena.ibverbs.survey;

import dev.verbena.verbs.host.HostText;
import dev.verbena.verbs.spi.DeviceAttributes;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The result of {@code ibv_get_device_list}, and of opening each device in it. */
public sealed interface VerbsDeviceList {
    /** The entry of a device, by the printable name that it has in sysfs. */
    default Optional<Entry> entryFor(String device) {
        return this instanceof Listed(List<Entry> entries)
                ? entries.stream()
                        .filter(entry -> HostText.printable(entry.name()).equals(device))
                        .findFirst()
                : Optional.empty();
    }

    /** The library cannot be used. The reason is a whole sentence. */
    record Unavailable(String reason) implements VerbsDeviceList {}

    /** The library returned no list, as is usual where the kernel has none. */
    record ListFailed(String reason) implements VerbsDeviceList {}

    /** The devices that the library has a provider for. */
    record Listed(List<Entry> entries) implements VerbsDeviceList {}

    /** One device in the list. */
    sealed interface Entry {
        String name();
    }

    /** A device that works, with the active MTU by port number. */
    record Opened(DeviceAttributes facts, Map<Integer, Integer> mtus) implements Entry {
        @Override
        public String name() {
            return facts.name();
        }
    }

    /** A device whose transport is not one of ours. */
    record Unsupported(String name) implements Entry {}

    /** A device that is listed but could not be opened. */
    record Refused(String name, String reason) implements Entry {}
}
