package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.AhAttr;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DeviceFacts;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One port of an adapter, open at one address. */
final class AdapterDevice implements DeviceHandle, EventLoop.Owner {
    private static final int HOP_LIMIT = 64;
    private static final int INTEL_VENDOR = 0x8086;
    private static final int RXE_VENDOR = 0xffffff;
    private static final int SIW_VENDOR = 0x626d74;

    final InetAddress address;
    final Adapter adapter;
    final Adapter.Port port;
    final DeviceOptions options;
    final EventSink events;
    final EventLoop loop;
    final List<Group> groups;

    /** Whether this is Linux's Soft-iWARP, which differs from adapters in a few ways. */
    final boolean isSiw;

    /** Whether this is Linux's Soft-RoCE. */
    final boolean isRxe;

    /** Whether this is an Intel adapter in iWARP mode. */
    final boolean isIrdma;

    private final DeviceFacts facts;
    private final byte[] gid;
    private final int gidIndex;
    private final Map<String, Long> counters = new ConcurrentHashMap<>();

    private AdapterDevice(
            InetAddress address, Binding binding, Adapter adapter, DeviceOptions options, EventSink events)
            throws Errno {
        this.address = address;
        this.adapter = adapter;
        this.options = options;
        this.events = events;
        port = adapter.port(binding.port());
        facts = adapter.facts(port);
        int vendor = adapter.vendor();
        isSiw = vendor == SIW_VENDOR;
        isRxe = vendor == RXE_VENDOR;
        if (isSiw) {
            adapter.avoidSiwsBadOffset();
        }
        isIrdma = vendor == INTEL_VENDOR && port.transport() == Transport.IWARP;
        gid = port.transport() == Transport.ROCE ? PortAddress.of(address).gid() : binding.gid();
        gidIndex = port.transport() == Transport.IWARP ? 0 : adapter.indexOf(gid, port);
        groups = Stream.generate(Group::new).limit(options.progressGroups()).toList();
        Stream.of(
                        "faults",
                        "requests_flushed",
                        "queue_overruns",
                        "connections_established",
                        "connects_failed",
                        "callers_dropped")
                .forEach(name -> counters.put(name, 0L));
        loop = new EventLoop(adapter, port.number(), this);
    }

    static AdapterDevice open(InetAddress address, Binding binding, DeviceOptions options, EventSink events)
            throws Errno, RdmaException {
        Adapter adapter = Adapter.open(binding.deviceName());
        AdapterDevice device = null;
        try {
            device = new AdapterDevice(address, binding, adapter, options, events);
            device.loop.start();
            return device;
        } catch (Throwable e) {
            if (device != null) {
                device.loop.close();
            }
            adapter.close();
            throw e;
        }
    }

    boolean has(Capability capability) {
        return facts.capabilities().contains(capability);
    }

    boolean isIwarp() {
        return port.transport() == Transport.IWARP;
    }

    int access(int rights) {
        return AccessFlags.of(rights, port.transport(), has(Capability.MEMORY_WINDOWS));
    }

    void count(String counter, long amount) {
        counters.merge(counter, amount, Long::sum);
    }

    /** Fills in an {@code ibv_ah_attr}. Within an InfiniBand subnet the LID is enough. */
    void describeWay(long attributes, PortAddress to) {
        AhAttr.PORT_NUM.set(attributes, port.number());
        AhAttr.DLID.set(attributes, to.lid());
        if (port.transport() == Transport.ROCE || to.lid() == 0) {
            AhAttr.IS_GLOBAL.set(attributes, 1);
            AhAttr.DGID.setBytes(attributes, to.gid());
            AhAttr.SGID_INDEX.set(attributes, gidIndex);
            AhAttr.HOP_LIMIT.set(attributes, HOP_LIMIT);
        }
    }

    @Override
    public void onAsyncEvent(int type) {
        String name = "Port " + port.number() + " of " + adapter.name;
        switch (type) {
            case Verbs.IBV_EVENT_PORT_ACTIVE -> events.raise(AsyncEvent.Kind.PORT_ACTIVE, null, null);
            case Verbs.IBV_EVENT_PORT_ERR ->
                events.raise(AsyncEvent.Kind.PORT_ERR, null, Failure.of(Cause.LINK_DOWN, name + " went down"));
            case Verbs.IBV_EVENT_GID_CHANGE -> events.raise(AsyncEvent.Kind.GID_CHANGE, null, null);
            case Verbs.IBV_EVENT_LID_CHANGE -> events.raise(AsyncEvent.Kind.LID_CHANGE, null, null);
            case Verbs.IBV_EVENT_DEVICE_FATAL ->
                onFailure(Failure.of(Cause.DEVICE_FAULT, "The device " + adapter.name + " failed or was removed"));
            default -> {}
        }
    }

    @Override
    public void onFailure(Failure failure) {
        loop.fail(reason -> events.raise(AsyncEvent.Kind.DEVICE_FATAL, null, reason), failure);
        forEachQueuePair(queuePair -> loop.fail(queuePair, failure));
        for (EventLoop.Owner owner : loop.owners()) {
            if (owner instanceof AdapterListener) {
                loop.fail(owner, failure);
            }
        }
    }

    /** Each under its group's lock. */
    void forEachQueuePair(Consumer<AdapterQueuePair> action) {
        for (Group group : groups) {
            synchronized (group) {
                group.queuePairs().forEach(action);
            }
        }
    }

    @Override
    public DeviceFacts facts() {
        return facts;
    }

    @Override
    public PortAddress portAddress() {
        return new PortAddress(gid, port.lid());
    }

    @Override
    public DomainHandle createDomain() throws RdmaException {
        try {
            return new AdapterDomain(this, Library.VERBS.create("ibv_alloc_pd", adapter.context));
        } catch (Errno e) {
            throw e.refused("Making a protection domain");
        }
    }

    @Override
    public CompletionQueueHandle createCompletionQueue(CompletionQueue owner, int capacity, int group)
            throws RdmaException {
        return new AdapterCompletionQueue(this, owner, capacity, group);
    }

    @Override
    public ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException {
        return new AdapterListener(this, owner, port, backlog);
    }

    @Override
    public Map<String, Long> readCounters() {
        return new TreeMap<>(counters);
    }

    @Override
    public void close() {
        loop.stop();
        for (EventLoop.Owner owner : loop.owners()) {
            if (owner instanceof AdapterRequest unanswered) {
                unanswered.reject(new byte[0]);
            }
        }
        loop.close();
        adapter.close();
    }
}
