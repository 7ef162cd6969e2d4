package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.device.DeviceCounters;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.event.RdmaCmEvent;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ConnectionRequestHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A listening {@code rdma_cm_id}. Its lock also guards its connection requests. */
public final class RdmaCmListener implements ListenerHandle, EventHandler {
    private static final long REBIND_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final ProgressLock lock = new ProgressLock();
    private final LockCondition changed = new LockCondition(lock);
    private final EventThread eventThread;
    private final EventSink events;
    private final DeviceCounters counters;
    private final long handshakeNanos;
    private final Listener owner;
    private final int backlog;
    private final DeviceServices device;
    private final RdmaCmSettings settings;
    private final InetSocketAddress address;
    private final ArrayDeque<RdmaCmConnectRequest> acceptQueue = new ArrayDeque<>();

    /** The requests that are neither accepted nor rejected, whether or not the application has taken them. */
    private int unanswered;

    /** Held while the id is made or destroyed, which can wait for the iWARP port mapper. It comes before the other lock. */
    private final ProgressLock idLock = new ProgressLock();

    private @Nullable RdmaCmId id;
    private boolean idClosed;

    /** After a failover, the time at which it stops trying to bind again. */
    private volatile long lastRebind;

    private @Nullable Runnable waker;
    private boolean closed;
    private @Nullable Failure failure;

    public RdmaCmListener(DeviceServices device, RdmaCmSettings settings, Listener owner, int port, int backlog)
            throws RdmaException {
        this.device = device;
        this.settings = settings;
        eventThread = device.eventThread();
        events = device.events();
        counters = device.counters();
        handshakeNanos = settings.handshakeNanos();
        this.owner = owner;
        this.backlog = backlog;
        InetAddress local = settings.localAddress();
        if (local == null) {
            throw RdmaCmFailures.openedByName("Listening on port " + port + " failed")
                    .toException();
        }
        try (var _ = idLock.hold()) {
            RdmaCmId created = listen(new InetSocketAddress(local, port));
            id = created;
            address = new InetSocketAddress(local, created.localAddress().getPort());
        }
    }

    private RdmaCmId listen(InetSocketAddress wanted) throws RdmaException {
        RdmaCmId created = null;
        boolean listening = false;
        try {
            created = RdmaCmId.create(eventThread, this);
            // This is checked after registering, so that an event thread that ends later finds this listener.
            eventThread.checkRunning();
            created.setTrafficClass(settings.trafficClass());
            // The kernel drops requests beyond its backlog in silence. So it gets a large one, and we enforce ours.
            created.listen(wanted, Math.max(backlog, 128));
            if (!created.isOn(device.port().deviceName())) {
                throw RdmaCmFailures.addressMoved(summary(wanted), device.port().deviceName(), created)
                        .toException();
            }
            listening = true;
            return created;
        } catch (ErrnoException e) {
            throw e.failure(summary(wanted), Cause.BAD_ADDRESS_CONFIG).toException();
        } finally {
            if (created != null && !listening) {
                created.destroy();
            }
        }
    }

    private static String summary(InetSocketAddress address) {
        return "Listening on " + Addresses.format(address) + " failed";
    }

    @Override
    public void onCmEvent(RdmaCmEvent event) {
        switch (event.type()) {
            case RdmaCma.RDMA_CM_EVENT_CONNECT_REQUEST -> {
                try (var _ = lock.hold()) {
                    onConnectRequest(event);
                }
            }
            case RdmaCma.RDMA_CM_EVENT_DEVICE_REMOVAL ->
                onFailure(Failure.of(
                        Cause.DEVICE_FAULT, "Listening on " + device.port().deviceName() + " failed", event.fact()));
            case RdmaCma.RDMA_CM_EVENT_ADDR_CHANGE -> {
                lastRebind = System.nanoTime() + handshakeNanos;
                onDeadline();
            }
            default -> {}
        }
    }

    @Override
    public void onDeadline() {
        device.controlThreads().execute(this::listenAgain);
    }

    /**
     * After a bond has failed over, the id is still bound to the old port and hears nobody. A new one is bound to the new
     * port, which our queue pairs can use only if it belongs to the same adapter. Binding fails until the kernel has
     * put the address in that port's GID table.
     */
    private void listenAgain() {
        try (var _ = idLock.hold()) {
            if (idClosed) {
                return;
            }
            destroyId();
            try {
                id = listen(address);
            } catch (RdmaException e) {
                if (e.failure().cause() == Cause.LINK_DOWN || System.nanoTime() - lastRebind >= 0) {
                    onFailure(e.failure());
                } else {
                    eventThread.setDeadline(this, REBIND_INTERVAL_NANOS);
                }
            }
        }
    }

    private void destroyId() {
        RdmaCmId old = id;
        id = null;
        if (old != null) {
            old.destroy();
        }
    }

    private void onConnectRequest(RdmaCmEvent event) {
        RdmaCmConnectRequest request;
        try {
            request = new RdmaCmConnectRequest(this, eventThread, handshakeNanos, event);
        } catch (Throwable e) {
            NativeLibrary.RDMACM.call("rdma_destroy_id", event.id());
            throw e;
        }
        unanswered++;
        if (closed) {
            request.rejectAndDrop(Cause.CLOSED, "The listener was closed");
        } else if (failure != null) {
            request.onFailure(failure);
        } else if (unanswered > backlog) {
            request.rejectAndDrop(Cause.RESOURCE_LIMIT, "The listener's backlog of " + backlog + " was full");
        } else {
            acceptQueue.addLast(request);
            request.startDeadline();
            wakeWaiters();
        }
    }

    @Override
    public void onFailure(Failure reason) {
        try (var _ = lock.hold()) {
            if (failure == null) {
                failure = reason;
                wakeWaiters();
                List.copyOf(acceptQueue).forEach(request -> request.onFailure(reason));
            }
        }
    }

    /** Takes the listener's lock until the result is closed. It comes before a group's lock. */
    ProgressLock.Hold hold() {
        return lock.hold();
    }

    void onAnswered(RdmaCmConnectRequest request) {
        unanswered--;
        acceptQueue.remove(request);
    }

    void onDropped(Failure reason) {
        counters.add(DeviceCounters.Name.CALLERS_DROPPED, 1);
        if (!closed) {
            events.raise(AsyncEvent.Kind.CONNECT_ERROR, owner, reason);
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public @Nullable ConnectionRequestHandle take(long timeout) throws RdmaException, InterruptedException {
        try (var _ = lock.hold()) {
            long deadline = System.nanoTime() + timeout;
            for (long left = timeout;
                    acceptQueue.isEmpty() && !closed && failure == null && left > 0;
                    left = deadline - System.nanoTime()) {
                changed.await(left);
            }
            if (closed) {
                throw Failures.closed("listener");
            }
            if (failure != null) {
                throw failure.toException();
            }
            return acceptQueue.pollFirst();
        }
    }

    @Override
    public boolean arm(Runnable waker) {
        try (var _ = lock.hold()) {
            this.waker = waker;
            return acceptQueue.isEmpty() && !closed && failure == null;
        }
    }

    private void wakeWaiters() {
        changed.signalAll();
        Runnable armed = waker;
        if (armed != null) {
            waker = null;
            armed.run();
        }
    }

    @Override
    public void close() {
        try (var _ = lock.hold()) {
            closed = true;
            List.copyOf(acceptQueue).forEach(request -> request.rejectAndDrop(Cause.CLOSED, "The listener was closed"));
            wakeWaiters();
        }
        try (var _ = idLock.hold()) {
            idClosed = true;
            eventThread.cancelDeadline(this);
            destroyId();
        }
    }
}
