package dev.verbena.ibverbs.survey;

import dev.verbena.verbs.spi.DeviceFacts;
import java.util.List;
import java.util.Map;

/** What libibverbs makes of the host. */
public sealed interface LibraryView {
    /** It could not be asked, for a reason that is a whole sentence. */
    record Unavailable(String reason) implements LibraryView {}

    /** It gave no list of devices, as is usual where the kernel has none. */
    record ListFailed(String reason) implements LibraryView {}

    /** The devices that it has a provider for. */
    record Listed(List<Entry> entries) implements LibraryView {}

    /** One device in the list. */
    sealed interface Entry {
        String name();
    }

    /** A device that works, with the active MTU by port number. */
    record Opened(DeviceFacts facts, Map<Integer, Integer> mtus) implements Entry {
        @Override
        public String name() {
            return facts.name();
        }
    }

    /** A device that is listed but could not be opened. */
    record Refused(String name, String reason) implements Entry {}
}
