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
import dev.verbena.ibverbs.ffi.Verbs.GidEntry;
import dev.verbena.ibverbs.ffi.Verbs.PortAttr;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.support.InfinibandCodes;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An open {@code ibv_context}, and the queries for its attributes, capabilities and limits. */
public final class IbvContext implements AutoCloseable {
    /**
     * No verb reports this limit. Every common adapter takes this much, and ibv_create_qp fails on one that does not.
     */
    private static final long INLINE_BYTES = 64;

    /** The largest read depth that fits in {@code rdma_conn_param}. */
    private static final long MAX_READ_DEPTH = 254;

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
            Transport transport =
                    DeviceStruct.TRANSPORT_TYPE.get(Context.DEVICE.get(context)) == Verbs.IBV_TRANSPORT_IWARP
                            ? Transport.IWARP
                            : PortAttr.LINK_LAYER.get(attributes) == Verbs.IBV_LINK_LAYER_ETHERNET
                                    ? Transport.ROCE
                                    : Transport.INFINIBAND;
            return new PortAttributes(
                    number,
                    InfinibandCodes.mtuBytes(PortAttr.ACTIVE_MTU.getInt(attributes)),
                    PortAttr.LID.getInt(attributes),
                    PortAttr.GID_TBL_LEN.getInt(attributes),
                    PortAttr.MAX_MSG_SZ.get(attributes),
                    transport);
        }
    }

    /** Finds a GID in the port's table, or returns -1. On RoCE it is there once for each RoCE version, and version 2 is preferred. */
    int findGidIndex(byte[] gid, PortAttributes port) {
        int found = -1;
        try (Arena arena = Arena.ofConfined()) {
            long entry = GidEntry.STRUCT.allocate(arena);
            boolean typed = NativeLibrary.IBVERBS.has("_ibv_query_gid_ex");
            for (int index = 0; index < port.gidTableLength(); index++) {
                long result = typed
                        ? NativeLibrary.IBVERBS.call(
                                "_ibv_query_gid_ex", context, port.number(), index, entry, 0, GidEntry.STRUCT.size())
                        : NativeLibrary.IBVERBS.call("ibv_query_gid", context, port.number(), index, entry);
                if ((int) result == 0 && Arrays.equals(GidEntry.GID.getBytes(entry), gid)) {
                    // An old library reports no GID type. The last match then wins, since Linux lists v2 after v1.
                    found = index;
                    if (GidEntry.GID_TYPE.get(entry) == Verbs.IBV_GID_TYPE_ROCE_V2) {
                        break;
                    }
                }
            }
        }
        return found;
    }

    public DeviceAttributes facts(String provider, PortAttributes port) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            long device = queryDevice(arena);
            return new DeviceAttributes(
                    provider, name, port.transport(), capabilities(device, port), limits(device, port));
        }
    }

    /**
     * Creates an unused completion queue so large that no later queue gets a low mmap offset. See {@link DriverQuirks}.
     */
    void occupyLowMmapOffsets() throws ErrnoException {
        placeholderCq = NativeLibrary.IBVERBS.callForPointer("ibv_create_cq", context, 32_768, 0, 0, 0);
    }

    int vendorId() throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            return DeviceAttr.VENDOR_ID.getInt(queryDevice(arena));
        }
    }

    private long queryDevice(Arena arena) throws ErrnoException {
        long attributes = arena.allocate(QUERY_BYTES, Long.BYTES).address();
        NativeLibrary.IBVERBS.callChecked("ibv_query_device", context, attributes);
        return attributes;
    }

    private Set<Capability> capabilities(long device, PortAttributes port) {
        Set<Capability> all = EnumSet.noneOf(Capability.class);
        long windowFlags = Verbs.IBV_DEVICE_MEM_WINDOW_TYPE_2A | Verbs.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
        if ((DeviceAttr.DEVICE_CAP_FLAGS.get(device) & windowFlags) != 0
                && DeviceAttr.MAX_MW.getInt(device) > 0
                && canMakeWindows()) {
            all.addAll(List.of(Capability.MEMORY_WINDOWS, Capability.REMOTE_INVALIDATION));
        }
        if (DeviceAttr.MAX_SRQ.getInt(device) > 0) {
            all.add(Capability.SHARED_RECEIVE_QUEUE);
        }
        if (canResizeQueues()) {
            all.add(Capability.COMPLETION_QUEUE_RESIZE);
        }
        if (port.transport() != Transport.IWARP) {
            all.addAll(List.of(
                    Capability.IMMEDIATE_DATA, Capability.DATAGRAMS, Capability.RETRIES, Capability.MANUAL_CONNECTION));
            if (DeviceAttr.ATOMIC_CAP.get(device) != Verbs.IBV_ATOMIC_NONE) {
                all.add(Capability.ATOMICS);
            }
        }
        return all;
    }

    /** Some drivers report memory windows but offer them only inside the kernel, so one is allocated as a test. */
    private boolean canMakeWindows() {
        long domain = NativeLibrary.IBVERBS.call("ibv_alloc_pd", context);
        if (domain == 0) {
            return false;
        }
        boolean offered = ops.allocMw().address() != 0;
        long window = offered ? NativeLibrary.call(ops.allocMw(), domain, Verbs.IBV_MW_TYPE_2) : 0;
        if (window != 0) {
            NativeLibrary.call(ops.deallocMw(), window);
        }
        NativeLibrary.IBVERBS.call("ibv_dealloc_pd", domain);
        return window != 0;
    }

    /** No device attribute says whether {@code ibv_resize_cq} works, so it is tried. */
    private boolean canResizeQueues() {
        long queue = NativeLibrary.IBVERBS.call("ibv_create_cq", context, 1, 0, 0, 0);
        if (queue == 0) {
            return false;
        }
        boolean resized = (int) NativeLibrary.IBVERBS.call("ibv_resize_cq", queue, 2) == 0;
        NativeLibrary.IBVERBS.call("ibv_destroy_cq", queue);
        return resized;
    }

    private static Map<Limit, Long> limits(long device, PortAttributes port) {
        boolean iwarp = port.transport() == Transport.IWARP;
        long entries = DeviceAttr.MAX_SGE.get(device);
        long readEntries = DeviceAttr.MAX_SGE_RD.get(device);
        long regionBytes = DeviceAttr.MAX_MR_SIZE.get(device);
        long windows = DeviceAttr.MAX_MW.get(device);
        long readDepth = Math.min(DeviceAttr.MAX_QP_RD_ATOM.get(device), DeviceAttr.MAX_QP_INIT_RD_ATOM.get(device));
        Map<Limit, Long> limits = new EnumMap<>(Limit.class);
        limits.put(Limit.QUEUE_PAIRS, DeviceAttr.MAX_QP.get(device));
        limits.put(Limit.QUEUE_DEPTH, DeviceAttr.MAX_QP_WR.get(device));
        limits.put(Limit.LIST_ENTRIES, entries);
        limits.put(Limit.READ_LIST_ENTRIES, Math.clamp(readEntries, 1, Math.max(1, entries)));
        limits.put(Limit.INLINE_BYTES, INLINE_BYTES);
        // mlx5 reads a length of 0 as 2 GiB, and siw adds lengths up in a signed int.
        limits.put(Limit.MESSAGE_BYTES, Math.min(port.maxMessageBytes(), Integer.MAX_VALUE));
        limits.put(Limit.READ_DEPTH, Math.min(readDepth, MAX_READ_DEPTH));
        limits.put(Limit.COMPLETIONS, DeviceAttr.MAX_CQE.get(device));
        limits.put(Limit.REGIONS, DeviceAttr.MAX_MR.get(device));
        limits.put(Limit.REGION_BYTES, regionBytes < 0 ? Long.MAX_VALUE : regionBytes);
        limits.put(Limit.GRANTS, windows > 0 ? windows : DeviceAttr.MAX_MR.get(device));
        limits.put(Limit.CONNECT_DATA_BYTES, iwarp ? 251L : 56);
        limits.put(Limit.ACCEPT_DATA_BYTES, iwarp ? 251L : 196);
        limits.put(Limit.REJECT_DATA_BYTES, iwarp ? 251L : 148);
        limits.put(Limit.DATAGRAM_BYTES, iwarp ? 0L : port.activeMtu());
        return limits;
    }

    @Override
    public void close() {
        if (placeholderCq != 0) {
            NativeLibrary.IBVERBS.call("ibv_destroy_cq", placeholderCq);
        }
        NativeLibrary.IBVERBS.call("ibv_close_device", context);
    }
}
