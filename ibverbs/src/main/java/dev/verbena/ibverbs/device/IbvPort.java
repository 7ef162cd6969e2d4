package dev.verbena.ibverbs.device;

import dev.verbena.ibverbs.ffi.ContextOps;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Verbs.AhAttr;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.DeviceAttributes;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** The port of an open context that has the device's IP address, with its source GID. It never changes. */
public final class IbvPort {
    private static final int ROCE_UDP_PORT = 4791;

    private static final int HOP_LIMIT = 64;

    private final IbvContext context;
    private final PortAttributes attributes;
    private final DeviceAttributes facts;
    private final DriverQuirks quirks;
    private final byte[] gid;
    private final int gidIndex;

    /**
     * Queries the port.
     *
     * @param cmGid the source GID that the RDMA CM chose for the address
     */
    public IbvPort(String provider, IbvContext context, int number, InetAddress address, byte[] cmGid)
            throws ErrnoException {
        this.context = context;
        attributes = context.queryPort(number);
        facts = context.facts(provider, attributes);
        Transport transport = attributes.transport();
        quirks = new DriverQuirks(context.vendorId(), transport);
        if (quirks.hasUnusableMmapOffset()) {
            context.occupyLowMmapOffsets();
        }
        // Under verbena run, the device also serves addresses such as 127.0.0.1, which are not among its GIDs.
        byte[] ofAddress = PortAddress.of(address).gid();
        boolean listed = transport == Transport.ROCE && context.findGidIndex(ofAddress, attributes) >= 0;
        gid = listed ? ofAddress : cmGid;
        gidIndex = transport == Transport.IWARP ? 0 : Math.max(0, context.findGidIndex(gid, attributes));
    }

    /** The address of the {@code ibv_context}. */
    public long contextPointer() {
        return context.pointer();
    }

    public ContextOps ops() {
        return context.ops();
    }

    public int number() {
        return attributes.number();
    }

    public int activeMtu() {
        return attributes.activeMtu();
    }

    public boolean isIwarp() {
        return attributes.transport() == Transport.IWARP;
    }

    public DeviceAttributes facts() {
        return facts;
    }

    public boolean has(Capability capability) {
        return facts.capabilities().contains(capability);
    }

    public DriverQuirks quirks() {
        return quirks;
    }

    public PortAddress address() {
        return new PortAddress(gid, attributes.lid());
    }

    /** Fills in an {@code ibv_ah_attr}. Within an InfiniBand subnet the LID is enough, and no GRH is sent. */
    public void writeAhAttr(long ahAttr, PortAddress destination) {
        AhAttr.PORT_NUM.set(ahAttr, number());
        AhAttr.DLID.set(ahAttr, destination.lid());
        if (attributes.transport() == Transport.ROCE || destination.lid() == 0) {
            AhAttr.IS_GLOBAL.set(ahAttr, 1);
            AhAttr.DGID.setBytes(ahAttr, destination.gid());
            AhAttr.SGID_INDEX.set(ahAttr, gidIndex);
            AhAttr.HOP_LIMIT.set(ahAttr, HOP_LIMIT);
        }
    }

    /** On RoCE, a GID is an IP address. On InfiniBand it is not, and this returns null. */
    public @Nullable InetSocketAddress udpAddressOf(PortAddress port) {
        if (facts().transport() != Transport.ROCE) {
            return null;
        }
        try {
            return new InetSocketAddress(InetAddress.getByAddress(port.gid()), ROCE_UDP_PORT);
        } catch (UnknownHostException e) {
            throw new AssertionError("A GID has the length of an IPv6 address", e);
        }
    }
}
