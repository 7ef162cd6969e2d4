package dev.verbena.ibverbs;

import dev.verbena.ibverbs.cm.RdmaCmConnectRequest;
import dev.verbena.ibverbs.cm.RdmaCmListener;
import dev.verbena.ibverbs.cm.RdmaCmSettings;
import dev.verbena.ibverbs.control.ControlThreads;
import dev.verbena.ibverbs.control.RefCount;
import dev.verbena.ibverbs.cq.AttachedQueuePair;
import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.device.IbvContext;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.device.PortChoice;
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
import dev.verbena.verbs.support.Uninterruptibly;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A device as the API sees it: one port of an adapter, with one source GID. */
final class IbvDevice implements DeviceHandle, EventHandler {
    /** How long closing waits for queue pairs that the driver is still destroying. The rest is then left to their threads. */
    private static final long CLOSE_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final IbvContext context;
    private final IbvPort port;
    private final EventSink events;
    private final DeviceCounters counters = new DeviceCounters();
    private final List<QueuePairGroup> groups;
    private final RdmaCmSettings cmSettings;
    private final EventThread eventThread;
    private final DeviceServices services;
    private final CountDownLatch destroyed = new CountDownLatch(1);

    private IbvDevice(PortChoice choice, IbvContext context, DeviceOptions options, EventSink events)
            throws ErrnoException, RdmaException {
        this.context = context;
        this.events = events;
        port = new IbvPort(IbverbsProvider.NAME, context, choice, options);
        groups = Stream.generate(QueuePairGroup::new)
                .limit(options.progressGroups())
                .toList();
        InetAddress address = choice instanceof PortChoice.ByAddress bound ? bound.address() : null;
        cmSettings = new RdmaCmSettings(address, Timeouts.nanos(options.handshakeTimeout()), options.trafficClass());
        eventThread = new EventThread(context, port.number(), address != null, this);
        services = new DeviceServices(
                port, eventThread, new ControlThreads(context.name()), new RefCount(this::destroy), events, counters);
    }

    /** Takes over the context, also if it throws. */
    static IbvDevice open(IbvContext context, PortChoice choice, DeviceOptions options, EventSink events)
            throws ErrnoException, RdmaException {
        IbvDevice device;
        try {
            device = new IbvDevice(choice, context, options, events);
        } catch (Throwable e) {
            context.close();
            throw e;
        }
        try {
            device.eventThread.start();
            device.services.controlThreads().start();
            return device;
        } catch (Throwable e) {
            device.destroy();
            throw e;
        }
    }

    @Override
    public void onAsyncEvent(int type) {
        switch (type) {
            case Verbs.IBV_EVENT_PORT_ACTIVE -> events.raise(AsyncEvent.Kind.PORT_ACTIVE, null, null);
            case Verbs.IBV_EVENT_PORT_ERR ->
                events.raise(AsyncEvent.Kind.PORT_ERR, null, Failure.of(Cause.LINK_DOWN, port.name() + " went down"));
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
    private void forEachQueuePair(Consumer<AttachedQueuePair> action) {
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
        return services.portAddress();
    }

    @Override
    public DomainHandle createDomain() throws RdmaException {
        return new IbvProtectionDomain(services, cmSettings, groups);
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
        rejectUnanswered();
        services.references().release();
        long deadline = System.nanoTime() + CLOSE_WAIT_NANOS;
        Uninterruptibly.await(() -> destroyed.getCount() > 0 && deadline - System.nanoTime() > 0, () -> {
            var _ = destroyed.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        });
    }

    private void rejectUnanswered() {
        for (EventHandler handler : eventThread.handlers()) {
            if (handler instanceof RdmaCmConnectRequest unanswered) {
                unanswered.reject(new byte[0]);
            }
        }
    }

    private void destroy() {
        eventThread.stop();
        eventThread.close();
        services.controlThreads().stop();
        context.close();
        destroyed.countDown();
    }
}
