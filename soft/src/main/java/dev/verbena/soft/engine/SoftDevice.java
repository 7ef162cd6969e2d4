package dev.verbena.soft.engine;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DeviceFacts;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A software device: the engine's queues and keys, over one transport. */
public final class SoftDevice implements DeviceHandle {
    public static final int MAX_READ_DEPTH = 128;

    final Keys keys;
    final RegionTable regions;
    final QueuePairNumbers queuePairNumbers = new QueuePairNumbers();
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
        regions = new RegionTable(keys);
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
    public DomainHandle createDomain() {
        return new Domain(this);
    }

    @Override
    public CompletionQueueHandle createCompletionQueue(CompletionQueue owner, int capacity, int group) {
        return new CompletionRing(owner, groups.get(group), events, capacity);
    }

    @Override
    public ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException {
        return connections.listen(owner, port, backlog);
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
    }
}
