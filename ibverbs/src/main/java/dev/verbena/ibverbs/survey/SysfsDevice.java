package dev.verbena.ibverbs.survey;

import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.PortDescription;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * An RDMA device as the kernel shows it, whether or not any library can use it.
 *
 * @param file the name of its file in {@code /dev/infiniband}, if the kernel offers it to user space
 */
record SysfsDevice(
        String name,
        Transport transport,
        Optional<String> firmware,
        Optional<String> file,
        List<PortDescription> ports) {

    static List<SysfsDevice> all(Path root) {
        List<Path> verbsEntries = Sysfs.entries(root.resolve("sys/class/infiniband_verbs"));
        return Sysfs.entries(root.resolve("sys/class/infiniband")).stream()
                .map(folder -> read(folder, verbsEntries))
                .toList();
    }

    private static SysfsDevice read(Path folder, List<Path> verbsEntries) {
        String name = Sysfs.name(folder);
        boolean iwarp = Sysfs.label(folder.resolve("node_type")).equals(Optional.of("RNIC"));
        List<PortDescription> ports = SysfsPorts.of(folder, iwarp);
        return new SysfsDevice(
                name,
                SysfsPorts.transport(iwarp, ports.stream().findFirst().flatMap(PortDescription::linkLayer)),
                Sysfs.text(folder.resolve("fw_ver")),
                verbsEntries.stream()
                        .filter(entry -> Sysfs.text(entry.resolve("ibdev")).equals(Optional.of(name)))
                        .map(Sysfs::name)
                        .findFirst(),
                ports);
    }
}
