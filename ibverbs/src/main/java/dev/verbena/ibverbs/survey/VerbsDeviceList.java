package dev.verbena.ibverbs.survey;

import dev.verbena.verbs.spi.DeviceAttributes;
import java.util.List;
import java.util.Map;

/** The result of {@code ibv_get_device_list}, and of opening each device in it. */
public sealed interface VerbsDeviceList {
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

    /** A device that is listed but could not be opened. */
    record Refused(String name, String reason) implements Entry {}
}
