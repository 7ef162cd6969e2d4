package dev.verbena.ibverbs.device;

import dev.verbena.ibverbs.ffi.ContextOps;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Verbs.AhAttr;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.support.Addresses;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The port of an open context that a device uses, and the local half of every path: GID, partition and class. */
public final class IbvPort {
    private static final int ROCE_UDP_PORT = 4791;
    private static final int HOP_LIMIT = 64;
    private static final int SUBNET_PREFIX_BYTES = 8;

    private final IbvContext context;
    private final DeviceOptions options;
    private final PortAttributes attributes;
    private final DeviceAttributes facts;
    private final DriverQuirks quirks;
    private final PortTables tables;
    private final SourceGid gid;
    private final OptionalInt pkey;
    private volatile PortAddress lastAddress;

    public IbvPort(String provider, IbvContext context, PortChoice choice, DeviceOptions options)
            throws ErrnoException, RdmaException {
        this.context = context;
        this.options = options;
        attributes = context.queryPort(choice.port());
        facts = context.facts(provider, attributes);
        quirks = context.quirks(attributes.transport());
        if (quirks.hasUnusableMmapOffset()) {
            context.occupyLowMmapOffsets();
        }
        tables = new PortTables(context, attributes);
        gid = switch (choice) {
            case PortChoice.ByAddress bound -> SourceGid.of(tables, name(), bound.address(), bound.gid());
            case PortChoice.ByName named -> SourceGid.at(tables, name(), named.gidIndex());
        };
        pkey = options.partitionKey().isEmpty() && choice instanceof PortChoice.ByAddress bound
                ? OptionalInt.of(bound.pkey())
                : options.partitionKey();
        lastAddress = new PortAddress(gid.value(), attributes.lid());
    }

    /** The port as the subject of a sentence. */
    public String name() {
        return "Port " + number() + " of " + deviceName();
    }

    public String deviceName() {
        return context.name();
    }

    /** The address of the {@code ibv_context}. */
    public long contextPointer() {
        return context.pointer();
    }

    public ContextOps ops() {
        return context.ops();
    }

    public DeviceOptions options() {
        return options;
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

    /** The address as it is now, since a subnet manager may give the port another LID. The context must be open. */
    public PortAddress queryAddress() {
        int lid;
        try {
            lid = context.queryPort(number()).lid();
        } catch (ErrnoException e) {
            // The device has gone, which its events report.
            lid = lastAddress.lid();
        }
        PortAddress address = new PortAddress(gid.value(), lid);
        lastAddress = address;
        return address;
    }

    public PortAddress lastAddress() {
        return lastAddress;
    }

    /** The index of the device's partition in the P_Key table. Only InfiniBand has partitions. */
    public int pkeyIndex() throws RdmaException {
        if (pkey.isEmpty() || !tables.isInfiniband()) {
            return 0;
        }
        return tables.findPkey(pkey.getAsInt())
                .orElseThrow(() -> Failure.of(
                                Cause.BAD_ADDRESS_CONFIG,
                                name() + " is not in the partition 0x%04x".formatted(pkey.getAsInt()))
                        .withAdvice("Check the subnet manager's partitions, as in OpenSM's partitions.conf.")
                        .toException());
    }

    /**
     * Fills in an {@code ibv_ah_attr}. Within an InfiniBand subnet, a connection needs no GRH unless the port requires
     * one. A datagram has one wherever the peer's GID is known, so that the receiver learns ours.
     */
    public void writeAhAttr(long ahAttr, PortAddress destination, boolean forDatagrams) throws RdmaException {
        AhAttr.PORT_NUM.set(ahAttr, number());
        AhAttr.DLID.set(ahAttr, destination.lid());
        byte[] peer = destination.gid();
        boolean hasGid = !Arrays.equals(peer, new byte[peer.length]);
        if (!tables.isInfiniband()
                || attributes.grhRequired()
                || destination.lid() == 0
                || (hasGid && (forDatagrams || !isInSubnet(peer)))) {
            AhAttr.IS_GLOBAL.set(ahAttr, 1);
            AhAttr.DGID.setBytes(ahAttr, peer);
            AhAttr.SGID_INDEX.set(ahAttr, gid.index());
            AhAttr.HOP_LIMIT.set(ahAttr, HOP_LIMIT);
        }
        writeClassOfService(ahAttr);
    }

    private boolean isInSubnet(byte[] peer) {
        return Arrays.equals(peer, 0, SUBNET_PREFIX_BYTES, gid.value(), 0, SUBNET_PREFIX_BYTES);
    }

    /** Sets the traffic class and the service level in an {@code ibv_ah_attr}, where the options give them. */
    public void writeClassOfService(long ahAttr) {
        options.trafficClass().ifPresent(value -> AhAttr.TRAFFIC_CLASS.set(ahAttr, value));
        options.serviceLevel().ifPresent(value -> AhAttr.SL.set(ahAttr, value));
    }

    /** On RoCE, a GID is an IP address. On InfiniBand it is not, and this returns null. */
    public @Nullable InetSocketAddress udpAddressOf(PortAddress port) {
        return facts().transport() == Transport.ROCE
                ? new InetSocketAddress(Addresses.ofGid(port.gid()), ROCE_UDP_PORT)
                : null;
    }
}
