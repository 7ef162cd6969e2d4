package dev.verbena.ibverbs.device;

import dev.verbena.ibverbs.ffi.ContextOps;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.DeviceAttr;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Transport;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Works out a device's capabilities and limits from its {@code ibv_device_attr} and its driver's quirks. */
final class DeviceFeatures {
    /** The largest read depth that fits in {@code rdma_conn_param}. */
    private static final long MAX_READ_DEPTH = 254;

    private final IbvContext context;
    private final long device;
    private final PortAttributes port;
    private final DriverQuirks quirks;
    private final boolean iwarp;
    private final boolean windows;
    private final boolean datagrams;
    private final boolean sharedReceives;

    DeviceFeatures(IbvContext context, long deviceAttr, PortAttributes port) {
        this.context = context;
        this.port = port;
        device = deviceAttr;
        quirks = new DriverQuirks(Driver.of(device), port.transport());
        iwarp = port.transport() == Transport.IWARP;
        long windowFlags = quirks.omitsWindowType()
                ? Verbs.IBV_DEVICE_MEM_WINDOW
                : Verbs.IBV_DEVICE_MEM_WINDOW_TYPE_2A | Verbs.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
        windows = (DeviceAttr.DEVICE_CAP_FLAGS.get(device) & windowFlags) != 0
                && DeviceAttr.MAX_MW.getInt(device) > 0
                && canMakeWindows();
        datagrams = !iwarp && !quirks.lacksDatagrams();
        sharedReceives = DeviceAttr.MAX_SRQ.getInt(device) > 0 && !quirks.hasUnsafeSharedReceiveQueues();
    }

    /** Some drivers report memory windows but offer them only inside the kernel, so one is allocated as a test. */
    private boolean canMakeWindows() {
        long domain = NativeLibrary.IBVERBS.call("ibv_alloc_pd", context.pointer());
        if (domain == 0) {
            return false;
        }
        ContextOps ops = context.ops();
        boolean offered = ops.allocMw().address() != 0;
        long window = offered ? NativeLibrary.call(ops.allocMw(), domain, Verbs.IBV_MW_TYPE_2) : 0;
        if (window != 0) {
            NativeLibrary.call(ops.deallocMw(), window);
        }
        NativeLibrary.IBVERBS.call("ibv_dealloc_pd", domain);
        return window != 0;
    }

    Set<Capability> capabilities() {
        Set<Capability> all = EnumSet.noneOf(Capability.class);
        if (windows) {
            all.addAll(List.of(Capability.MEMORY_WINDOWS, Capability.REMOTE_INVALIDATION));
        }
        if (sharedReceives) {
            all.add(Capability.SHARED_RECEIVE_QUEUE);
        }
        if (quirks.resizesCompletionQueues()) {
            all.add(Capability.COMPLETION_QUEUE_RESIZE);
        }
        if (datagrams) {
            all.add(Capability.DATAGRAMS);
        }
        if (!iwarp) {
            all.addAll(List.of(Capability.IMMEDIATE_DATA, Capability.RETRIES, Capability.MANUAL_CONNECTION));
            if (DeviceAttr.ATOMIC_CAP.get(device) != Verbs.IBV_ATOMIC_NONE) {
                all.add(Capability.ATOMICS);
            }
        }
        return all;
    }

    Map<Limit, Long> limits() {
        long depth = DeviceAttr.MAX_QP_WR.get(device);
        long entries = Math.min(DeviceAttr.MAX_SGE.get(device), quirks.maxListEntries());
        long gatherEntries = Math.min(entries, quirks.maxGatherEntries());
        long regionBytes = DeviceAttr.MAX_MR_SIZE.get(device) < 0 ? Long.MAX_VALUE : DeviceAttr.MAX_MR_SIZE.get(device);
        long readDepth = Math.min(DeviceAttr.MAX_QP_RD_ATOM.get(device), DeviceAttr.MAX_QP_INIT_RD_ATOM.get(device));
        Map<Limit, Long> limits = new EnumMap<>(Limit.class);
        limits.put(Limit.QUEUE_PAIRS, DeviceAttr.MAX_QP.get(device));
        limits.put(Limit.QUEUE_DEPTH, depth);
        limits.put(Limit.SEND_DEPTH, depth / quirks.blocksForEachSend());
        limits.put(Limit.SHARED_RECEIVE_DEPTH, sharedReceives ? DeviceAttr.MAX_SRQ_WR.get(device) : 0);
        limits.put(Limit.LIST_ENTRIES, entries);
        limits.put(Limit.GATHER_ENTRIES, gatherEntries);
        limits.put(Limit.SHARED_RECEIVE_ENTRIES, sharedReceives ? DeviceAttr.MAX_SRQ_SGE.get(device) : 0);
        limits.put(
                Limit.READ_LIST_ENTRIES, Math.clamp(DeviceAttr.MAX_SGE_RD.get(device), 1, Math.max(1, gatherEntries)));
        limits.put(Limit.INLINE_BYTES, (long) quirks.inlineBytes());
        limits.put(Limit.MESSAGE_BYTES, messageBytes());
        limits.put(Limit.READ_DEPTH, Math.min(readDepth, MAX_READ_DEPTH));
        limits.put(Limit.COMPLETIONS, DeviceAttr.MAX_CQE.get(device));
        limits.put(Limit.REGIONS, DeviceAttr.MAX_MR.get(device));
        limits.put(Limit.REGION_BYTES, regionBytes);
        limits.put(Limit.GRANTS, (windows ? DeviceAttr.MAX_MW : DeviceAttr.MAX_MR).get(device));
        limits.put(Limit.GRANT_BYTES, windows ? Math.min(regionBytes, quirks.maxWindowBytes()) : regionBytes);
        limits.put(Limit.CONNECT_DATA_BYTES, iwarp ? 251L : 56);
        limits.put(Limit.ACCEPT_DATA_BYTES, iwarp ? 251L : 196);
        limits.put(Limit.REJECT_DATA_BYTES, iwarp ? 251L : 148);
        limits.put(Limit.DATAGRAM_BYTES, datagrams ? port.activeMtu() : 0L);
        return limits;
    }

    /**
     * mlx5 reads a length of 0 as 2 GiB, and siw adds lengths up in a signed int. mana reports no limit at all
     * ({@code mana_ib_query_port} in Linux).
     */
    private long messageBytes() {
        return port.maxMessageBytes() == 0 ? Integer.MAX_VALUE : Math.min(port.maxMessageBytes(), Integer.MAX_VALUE);
    }
}
