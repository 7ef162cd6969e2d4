package dev.verbena.ibverbs.device;

import dev.verbena.ibverbs.ffi.ContextOps;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.Context;
import dev.verbena.ibverbs.ffi.Verbs.DeviceAttr;
import dev.verbena.ibverbs.ffi.Verbs.DeviceStruct;
import dev.verbena.ibverbs.ffi.Verbs.PortAttr;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.support.InfinibandCodes;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;

/** An open {@code ibv_context}, and the queries for its attributes and those of its ports. */
public final class IbvContext implements AutoCloseable {
    /** The size of a query's buffer. A newer library writes a longer struct than the headers that we follow declare. */
    private static final int QUERY_BYTES = 1024;

    private final long context;
    private final String name;
    private final ContextOps ops;
    private long placeholderCq;

    private IbvContext(long context, String name) {
        this.context = context;
        this.name = name;
        ops = ContextOps.of(context);
    }

    public long pointer() {
        return context;
    }

    public String name() {
        return name;
    }

    ContextOps ops() {
        return ops;
    }

    /** The devices that libibverbs has a provider for. */
    public static List<String> deviceNames() throws ErrnoException {
        long list = NativeLibrary.IBVERBS.callForPointer("ibv_get_device_list", 0);
        try {
            return devicesIn(list).stream().map(DeviceStruct.NAME::getString).toList();
        } finally {
            NativeLibrary.IBVERBS.call("ibv_free_device_list", list);
        }
    }

    /** Opens a new context. The one that librdmacm shares would also get the events of other users in this process. */
    public static IbvContext open(String name) throws ErrnoException {
        long list = NativeLibrary.IBVERBS.callForPointer("ibv_get_device_list", 0);
        try {
            for (long device : devicesIn(list)) {
                if (DeviceStruct.NAME.getString(device).equals(name)) {
                    return new IbvContext(NativeLibrary.IBVERBS.callForPointer("ibv_open_device", device), name);
                }
            }
            throw new ErrnoException("ibv_get_device_list", Libc.ENODEV);
        } finally {
            NativeLibrary.IBVERBS.call("ibv_free_device_list", list);
        }
    }

    private static List<Long> devicesIn(long list) {
        List<Long> devices = new ArrayList<>();
        for (long at = list; NativeMemory.pointerAt(at) != 0; at += Long.BYTES) {
            devices.add(NativeMemory.pointerAt(at));
        }
        return devices;
    }

    public List<PortAttributes> queryPorts() throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            List<PortAttributes> ports = new ArrayList<>();
            int count = DeviceAttr.PHYS_PORT_CNT.getInt(queryDevice(arena));
            for (int number = 1; number <= count; number++) {
                ports.add(queryPort(number));
            }
            return ports;
        }
    }

    PortAttributes queryPort(int number) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = arena.allocate(QUERY_BYTES, Long.BYTES).address();
            NativeLibrary.IBVERBS.callChecked("ibv_query_port", context, number, attributes);
            Transport transport = transportType() == Verbs.IBV_TRANSPORT_IWARP
                    ? Transport.IWARP
                    : PortAttr.LINK_LAYER.get(attributes) == Verbs.IBV_LINK_LAYER_ETHERNET
                            ? Transport.ROCE
                            : Transport.INFINIBAND;
            return new PortAttributes(
                    number,
                    InfinibandCodes.mtuBytes(PortAttr.ACTIVE_MTU.getInt(attributes)),
                    // irdma reports LID 1 on Ethernet (irdma_query_port in Linux).
                    transport == Transport.INFINIBAND ? PortAttr.LID.getInt(attributes) : 0,
                    PortAttr.GID_TBL_LEN.getInt(attributes),
                    PortAttr.PKEY_TBL_LEN.getInt(attributes),
                    (PortAttr.FLAGS.get(attributes) & Verbs.IBV_QPF_GRH_REQUIRED) != 0,
                    PortAttr.MAX_MSG_SZ.get(attributes),
                    transport);
        }
    }

    public DeviceAttributes facts(String provider, PortAttributes port) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            DeviceFeatures features = new DeviceFeatures(this, queryDevice(arena), port);
            return new DeviceAttributes(provider, name, port.transport(), features.capabilities(), features.limits());
        }
    }

    DriverQuirks quirks(Transport transport) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            return new DriverQuirks(Driver.of(queryDevice(arena)), transport);
        }
    }

    /** EFA and usNIC have transports of their own, with no reliable connections. */
    public boolean hasKnownTransport() {
        return transportType() == Verbs.IBV_TRANSPORT_IB || transportType() == Verbs.IBV_TRANSPORT_IWARP;
    }

    private long transportType() {
        return DeviceStruct.TRANSPORT_TYPE.get(Context.DEVICE.get(context));
    }

    /**
     * Creates an unused completion queue so large that no later queue gets a low mmap offset. See {@link DriverQuirks}.
     */
    void occupyLowMmapOffsets() throws ErrnoException {
        placeholderCq = NativeLibrary.IBVERBS.callForPointer("ibv_create_cq", context, 32_768, 0, 0, 0);
    }

    private long queryDevice(Arena arena) throws ErrnoException {
        long attributes = arena.allocate(QUERY_BYTES, Long.BYTES).address();
        NativeLibrary.IBVERBS.callChecked("ibv_query_device", context, attributes);
        return attributes;
    }

    @Override
    public void close() {
        if (placeholderCq != 0) {
            NativeLibrary.IBVERBS.call("ibv_destroy_cq", placeholderCq);
        }
        NativeLibrary.IBVERBS.call("ibv_close_device", context);
    }
}
