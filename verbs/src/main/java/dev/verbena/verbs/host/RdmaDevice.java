package dev.verbena.verbs.host;

import dev.verbena.verbs.Transport;
import java.util.List;
import java.util.Optional;

/**
 * An RDMA device as the kernel shows it, whether or not any library can use it.
 *
 * @param nodeType such as {@code CA} or {@code RNIC}
 * @param driver the kernel's driver of the parent device, such as {@code mlx5_core}
 * @param driverVersion the version of that module, which only a vendor's build has
 * @param parentInterface the interface that a device of {@code rxe} runs on
 * @param fileName the name of its file in {@code /dev/infiniband}
 */
public record RdmaDevice(
        String name,
        Optional<String> nodeType,
        Optional<String> nodeGuid,
        Optional<String> firmware,
        Optional<String> boardId,
        Optional<String> driver,
        Optional<String> driverVersion,
        Optional<String> pciAddress,
        Optional<String> parentInterface,
        Optional<String> fileName,
        FileAccess fileAccess,
        List<Port> ports) {

    public boolean isIwarp() {
        return nodeType.equals(Optional.of("RNIC"));
    }

    /** Whether this is the device of {@code verbena run}, which locks no memory and answers at every loopback address. */
    public boolean isOfVerbenaRun() {
        return boardId.equals(Optional.of("verbena-run"));
    }

    /** EFA has no reliable connections and no RDMA CM. No other driver has its node type. */
    public boolean isEfa() {
        return driver.equals(Optional.of("efa"))
                || name.startsWith("efa_")
                || nodeType.equals(Optional.of("unspecified"));
    }

    /** EFA had no GUID before Linux 6.12, and does not use the RDMA CM, so it does not count. */
    public boolean hasZeroNodeGuid() {
        return nodeGuid.equals(Optional.of("0000:0000:0000:0000")) && !isEfa();
    }

    /** Nothing for a device that is none of the three, such as EFA, or whose link layer is unknown. */
    public Optional<Transport> transportOf(Port port) {
        if (isIwarp()) {
            return Optional.of(Transport.IWARP);
        }
        return switch (port.linkLayer().orElse("")) {
            case "Ethernet" -> nodeType.orElse("").startsWith("usNIC") ? Optional.empty() : Optional.of(Transport.ROCE);
            case "InfiniBand" -> Optional.of(Transport.INFINIBAND);
            default -> Optional.empty();
        };
    }
}
