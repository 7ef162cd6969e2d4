package dev.verbena.ibverbs;

import dev.verbena.ibverbs.cm.BoundDevice;
import dev.verbena.ibverbs.cm.RdmaCmConnectRequest;
import dev.verbena.ibverbs.cm.RdmaCmListener;
import dev.verbena.ibverbs.cm.RdmaCmSettings;
import dev.verbena.ibverbs.cq.AttachedQueuePair;
import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.device.IbvContext;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A device as the API sees it: one port of an adapter, open at one IP address. */
final class IbvDevice implements DeviceHandle, EventHandler {
    private final IbvContext context;
    private final IbvPort port;
    private final EventSink events;
    private final DeviceCounters counters = new DeviceCounters();
    private final List<QueuePairGroup> groups;
    private final RdmaCmSettings cmSettings;
    private final EventThread eventThread;
    private final DeviceServices services;

    private IbvDevice(
            InetAddress address, BoundDevice bound, IbvContext context, DeviceOptions options, EventSink events)
            throws ErrnoException {
        this.context = context;
        this.events = events;
        port = new IbvPort(IbverbsProvider.NAME, context, bound.port(), address, bound.gid());
        groups = Stream.generate(QueuePairGroup::new)
                .limit(options.progressGroups())
                .toList();
        cmSettings = new RdmaCmSettings(address, Timeouts.nanos(options.handshakeTimeout()));
        eventThread = new EventThread(context, port.number(), this);
        services = new DeviceServices(port, eventThread, events, counters);
    }

    static IbvDevice open(InetAddress address, BoundDevice bound, DeviceOptions options, EventSink events)
            throws ErrnoException, RdmaException {
        IbvContext context = IbvContext.open(bound.deviceName());
        IbvDevice device = null;
        try {
            device = new IbvDevice(address, bound, context, options, events);
            device.eventThread.start();
            return device;
        } catch (Throwable e) {
            if (device != null) {
                device.eventThread.close();
            }
            context.close();
            throw e;
        }
    }

    @Override
    public void onAsyncEvent(int type) {
        String name = "Port " + port.number() + " of " + context.name();
        switch (type) {
            case Verbs.IBV_EVENT_PORT_ACTIVE -> events.raise(AsyncEvent.Kind.PORT_ACTIVE, null, null);
            case Verbs.IBV_EVENT_PORT_ERR ->
                events.raise(AsyncEvent.Kind.PORT_ERR, null, Failure.of(Cause.LINK_DOWN, name + " went down"));
            case Verbs.IBV_EVENT_GID_CHANGE -> events.raise(AsyncEvent.Kind.GID_CHANGE, null, null);
            case Verbs.IBV_EVENT_LID_CHANGE -> events.raise(AsyncEvent.Kind.LID_CHANGE, null, null);
            case Verbs.IBV_EVENT_DEVICE_FATAL ->
                onFailure(Failure.of(Cause.DEVICE_FAULT, "The device " + context.name() + " failed or was removed"));
            default -> {}
        }
    }

    @Override
    public void onFailure(Failure failure) {
        eventThread.fail(reason -> events.raise(AsyncEvent.Kind.DEVICE_FATAL, null, reason), failure);
        forEachQueuePair(queuePair -> eventThread.fail(queuePair::fail, failure));
        for (EventHandler handler : eventThread.handlers()) {
            if (handler instanceof RdmaCmListener) {
                eventThread.fail(handler, failure);
            }
        }
    }

    /** Runs the action under each group's lock in turn. */
    void forEachQueuePair(Consumer<AttachedQueuePair> action) {
        for (QueuePairGroup group : groups) {
            try (var _ = group.hold()) {
                group.queuePairs().forEach(action);
            }
        }
    }

    @Override
    public DeviceAttributes facts() {
        return port.facts();
    }

    @Override
    public PortAddress portAddress() {
        return port.address();
    }

    @Override
    public DomainHandle createDomain() throws RdmaException {
        return new IbvProtectionDomain(services, cmSettings, this::forEachQueuePair);
    }

    @Override
    public CompletionQueueHandle createCompletionQueue(CompletionQueue owner, int capacity, int group)
            throws RdmaException {
        return new IbvCompletionQueue(services, owner, capacity, groups.get(group), group);
    }

    @Override
    public ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException {
        return new RdmaCmListener(services, cmSettings, owner, port, backlog);
    }

    @Override
    public Map<String, Long> readCounters() {
        return counters.read();
    }

    @Override
    public void close() {
        eventThread.stop();
        for (EventHandler handler : eventThread.handlers()) {
            if (handler instanceof RdmaCmConnectRequest unanswered) {
                unanswered.reject(new byte[0]);
            }
        }
        eventThread.close();
        context.close();
    }
}
