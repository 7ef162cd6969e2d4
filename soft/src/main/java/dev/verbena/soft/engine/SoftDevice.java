package dev.verbena.soft.engine;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.AgentHandle;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DeviceFacts;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.ProgressHandle;
import dev.verbena.verbs.spi.ResourceWatcher;
import java.net.InetAddress;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A software device: the engine's queues and keys, over one transport. */
public final class SoftDevice implements DeviceHandle {
    public static final int MAX_READ_DEPTH = 128;

    final Keys keys;
    final RegionTable regions;
    final QueuePairNumbers queuePairNumbers;
    final Inspector inspector;
    private final DeviceFacts facts;
    private final List<ProgressGroup> groups;
    private final EventSink events;
    private final ConnectionManager connections;

    public SoftDevice(
            DeviceFacts facts, List<ProgressGroup> groups, ConnectionManager connections, Keys keys, EventSink events) {
        this.facts = facts;
        this.groups = groups;
        this.connections = connections;
        this.keys = keys;
        this.events = events;
        inspector = groups.getFirst().inspector();
        regions = new RegionTable(keys);
        queuePairNumbers = connections.queuePairNumbers();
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
        limits.put(Limit.GRANTS, (long) Window.MAX_PER_QUEUE_PAIR);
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

    static RdmaException limitReached(String action, String limit) {
        return Failure.of(Cause.RESOURCE_LIMIT, action + " failed", "The device allows " + limit + ".")
                .withAdvice("Check for ones that are never closed.")
                .toException();
    }

    List<ProgressGroup> groups() {
        return groups;
    }

    EventSink events() {
        return events;
    }

    ConnectionManager connections() {
        return connections;
    }

    /** The API asks for this only of a device whose capabilities say that it has it. */
    InfinibandManager infiniband() {
        return (InfinibandManager) connections;
    }

    /** Once each group's lock has been held, none is in the middle of touching a region that is marked as closed. */
    void forget(Region region) {
        regions.remove(region);
        for (ProgressGroup group : groups) {
            group.run(() -> connections.returnLentMemory(group));
        }
    }

    @Override
    public DeviceFacts facts() {
        return facts;
    }

    @Override
    public ProgressHandle progress(int group) {
        return groups.get(group);
    }

    @Override
    public @Nullable ResourceWatcher watcher() {
        return inspector.resources();
    }

    @Override
    public DomainHandle createDomain() throws RdmaException {
        inspector.beforeMaking(Inspector.Making.DOMAIN);
        return new Domain(this);
    }

    @Override
    public CompletionQueueHandle createCompletionQueue(CompletionQueue owner, int capacity, int group)
            throws RdmaException {
        inspector.beforeMaking(Inspector.Making.COMPLETION_QUEUE);
        return new CompletionRing(owner, groups.get(group), events, capacity);
    }

    @Override
    public ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException {
        inspector.beforeMaking(Inspector.Making.LISTENER);
        return inspector.listening(connections.listen(owner, port, backlog));
    }

    @Override
    public ListenerHandle listenOnService(Listener owner, long serviceId, int backlog) throws RdmaException {
        inspector.beforeMaking(Inspector.Making.LISTENER);
        return inspector.listening(infiniband().listenOnService(owner, serviceId, backlog));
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
        connections.close();
        groups.forEach(ProgressGroup::close);
        connections.freeBuffers();
    }
}
