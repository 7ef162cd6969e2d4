package dev.verbena.soft.engine;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.memory.RegionTable;
import dev.verbena.soft.memory.SoftMemoryRegion;
import dev.verbena.soft.memory.SoftMemoryWindow;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.AgentHandle;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.ProgressHandle;
import java.net.InetAddress;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A software device: the engine's queues and keys, over one transport. */
public final class SoftDevice implements DeviceHandle, SoftMemoryRegion.Owner {
    public static final int MAX_READ_DEPTH = 128;

    private final RandomKeys keys;
    private final RegionTable regions;
    private final QueuePairNumbers queuePairNumbers;
    private final DeviceAttributes facts;
    private final List<ProgressGroup> groups;
    private final EventSink events;
    private final DeviceTransport transport;

    public SoftDevice(
            DeviceAttributes facts,
            List<ProgressGroup> groups,
            DeviceTransport transport,
            RandomKeys keys,
            EventSink events) {
        this.facts = facts;
        this.groups = groups;
        this.transport = transport;
        this.keys = keys;
        this.events = events;
        regions = new RegionTable(keys, groups.size(), this);
        queuePairNumbers = transport.queuePairNumbers();
    }

    /** The limits that are the engine's, for a transport to add its own to. */
    public static Map<Limit, Long> limits() {
        Map<Limit, Long> limits = new EnumMap<>(Limit.class);
        limits.put(Limit.QUEUE_PAIRS, (long) QueuePairNumbers.MAX_OPEN);
        limits.put(Limit.QUEUE_DEPTH, 1L << 15);
        limits.put(Limit.LIST_ENTRIES, 16L);
        limits.put(Limit.READ_LIST_ENTRIES, 16L);
        limits.put(Limit.INLINE_BYTES, 256L);
        limits.put(Limit.MESSAGE_BYTES, 1L << 31);
        limits.put(Limit.READ_DEPTH, (long) MAX_READ_DEPTH);
        limits.put(Limit.COMPLETIONS, 1L << 20);
        limits.put(Limit.REGIONS, (long) RegionTable.MAX_REGIONS);
        limits.put(Limit.REGION_BYTES, 1L << 46);
        limits.put(Limit.GRANTS, (long) SoftMemoryWindow.MAX_PER_QUEUE_PAIR);
        return limits;
    }

    /** The capabilities that are the engine's, for a transport to add its own to. */
    public static Set<Capability> capabilities() {
        return EnumSet.of(
                Capability.REMOTE_INVALIDATION,
                Capability.SHARED_RECEIVE_QUEUE,
                Capability.COMPLETION_QUEUE_RESIZE,
                Capability.TRAFFIC_COUNTERS,
                Capability.RANDOM_KEYS,
                Capability.MEMORY_WINDOWS,
                Capability.DETAILED_FAILURES,
                Capability.CAPTURE);
    }

    EventSink events() {
        return events;
    }

    DeviceTransport transport() {
        return transport;
    }

    /** The API asks for this only of a device whose capabilities say that it has it. */
    InfinibandTransport infiniband() {
        return (InfinibandTransport) transport;
    }

    @Override
    public void beforeClose() {
        groups.forEach(ProgressGroup::sendHeldPosts);
    }

    /** Takes each group's lock in turn. After that, no group is still accessing the region. */
    @Override
    public void afterClose(SoftMemoryRegion region) {
        regions.remove(region);
        for (ProgressGroup group : groups) {
            group.run(() -> transport.returnLentMemory(group));
        }
    }

    @Override
    public DeviceAttributes facts() {
        return facts;
    }

    @Override
    public ProgressHandle progress(int group) {
        return groups.get(group);
    }

    @Override
    public DomainHandle createDomain() throws RdmaException {
        return new SoftProtectionDomain(this);
    }

    @Override
    public CompletionQueueHandle createCompletionQueue(CompletionQueue owner, int capacity, int group)
            throws RdmaException {
        return new SoftCompletionQueue(owner, groups.get(group), events, capacity);
    }

    @Override
    public ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException {
        return transport.listen(owner, port, backlog);
    }

    @Override
    public ListenerHandle listenOnService(Listener owner, long serviceId, int backlog) throws RdmaException {
        return infiniband().listenOnService(owner, serviceId, backlog);
    }

    @Override
    public PortAddress portAddress() {
        return infiniband().portAddress();
    }

    @Override
    public ManagementDatagram ask(InetAddress host, ManagementDatagram request, long timeout)
            throws RdmaException, InterruptedException {
        return infiniband().ask(host, request, timeout);
    }

    @Override
    public AgentHandle serve(int managementClass) throws RdmaException {
        return infiniband().serve(managementClass);
    }

    @Override
    public Map<String, Long> readCounters() {
        Map<String, Long> totals = new LinkedHashMap<>();
        for (ProgressGroup group : groups) {
            group.run(() -> group.counters().addTo(totals));
        }
        return totals;
    }

    @Override
    public void close() {
        transport.close();
        groups.forEach(ProgressGroup::close);
        transport.freeBuffers();
    }

    RandomKeys keys() {
        return keys;
    }

    RegionTable regions() {
        return regions;
    }

    QueuePairNumbers queuePairNumbers() {
        return queuePairNumbers;
    }
}
