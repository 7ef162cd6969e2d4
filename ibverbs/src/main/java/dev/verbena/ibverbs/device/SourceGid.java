package dev.verbena.ibverbs.device;

import dev.verbena.ibverbs.device.PortTables.GidSlot;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The GID that a device sends from. The kernel puts an address that comes back after a link flap in any free slot, so
 * the index is checked at each use.
 */
final class SourceGid {
    private final PortTables tables;
    private final String portName;
    private final PortAddress gid;
    private final Predicate<GidSlot> wanted;
    private volatile int index;

    private SourceGid(PortTables tables, String portName, PortAddress gid, Predicate<GidSlot> wanted, int index) {
        this.tables = tables;
        this.portName = portName;
        this.gid = gid;
        this.wanted = wanted;
        this.index = index;
    }

    /**
     * The GID of an IP address.
     *
     * @param cmGid the source GID that the RDMA CM chose for the address
     */
    static SourceGid of(PortTables tables, String portName, InetAddress address, byte[] cmGid) {
        // One link-local address is on every VLAN of an interface.
        int scope = address instanceof Inet6Address ipv6 && ipv6.isLinkLocalAddress() ? ipv6.getScopeId() : 0;
        // An IPoIB address is no GID, and neither are the addresses such as 127.0.0.1 that verbena run serves.
        return tables.findGid(slot -> slot.gid().equals(PortAddress.of(address)) && isOn(slot, scope))
                .or(() -> tables.findGid(slot -> Arrays.equals(slot.gid().gid(), cmGid)))
                .map(slot -> following(tables, portName, slot, scope))
                .orElseGet(() -> following(tables, portName, new GidSlot(-1, new PortAddress(cmGid, 0), 0, 0), scope));
    }

    /** The GID that is at an index now. */
    static SourceGid at(PortTables tables, String portName, int index) throws RdmaException {
        GidSlot slot = tables.gidAt(index)
                .orElseThrow(() -> Failure.of(Cause.BAD_ADDRESS_CONFIG, portName + " has no GID at index " + index)
                        .withAdvice("Check the port's GIDs with \"verbena devices\".")
                        .toException());
        return following(tables, portName, slot, slot.interfaceIndex());
    }

    private static SourceGid following(PortTables tables, String portName, GidSlot first, int interfaceIndex) {
        // InfiniBand's subnet manager owns the table. It leaves a GID in its slot, and may change its prefix.
        Predicate<GidSlot> wanted = tables.isInfiniband()
                ? slot -> slot.index() == first.index()
                : slot -> slot.gid().equals(first.gid())
                        && (first.type() == 0 || slot.type() == first.type())
                        && isOn(slot, interfaceIndex);
        return new SourceGid(tables, portName, first.gid(), wanted, first.index());
    }

    private static boolean isOn(GidSlot slot, int interfaceIndex) {
        return interfaceIndex == 0 || slot.interfaceIndex() == 0 || slot.interfaceIndex() == interfaceIndex;
    }

    /** The GID, or its first value if it has left the table. */
    byte[] value() {
        return find().map(GidSlot::gid).orElse(gid).gid();
    }

    int index() throws RdmaException {
        return find().orElseThrow(() -> Failure.of(
                                Cause.BAD_ADDRESS_CONFIG,
                                portName + " does not have the device's address",
                                "Its table lacks " + gid + ".")
                        .withAdvice("Check that the interface is up and has its address, with \"verbena devices\".")
                        .toException())
                .index();
    }

    private Optional<GidSlot> find() {
        Optional<GidSlot> slot = tables.gidAt(index).filter(wanted).or(() -> tables.findGid(wanted));
        slot.ifPresent(found -> index = found.index());
        return slot;
    }
}
