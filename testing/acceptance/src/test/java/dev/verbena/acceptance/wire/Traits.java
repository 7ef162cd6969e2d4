package dev.verbena.acceptance.wire;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceInfo;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one process knows of the other's device. */
record Traits(String name, Set<Capability> capabilities) {
    static Traits of(Device device) {
        DeviceInfo info = device.info();
        return new Traits(
                info.name(), Stream.of(Capability.values()).filter(info::has).collect(Collectors.toSet()));
    }

    static Traits parse(String text) {
        List<String> words = List.of(text.split(" "));
        return new Traits(
                words.getFirst(),
                words.stream().skip(1).map(Capability::valueOf).collect(Collectors.toSet()));
    }

    String format() {
        return name + " " + capabilities.stream().map(Capability::name).collect(Collectors.joining(" "));
    }

    boolean isSiw() {
        return name.startsWith("siw");
    }

    boolean isRxe() {
        return name.startsWith("rxe");
    }
}
