package dev.verbena.ibverbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.RequestHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A listening port. Its lock also covers its requests. */
final class AdapterListener implements ListenerHandle, EventLoop.Owner {
    final AdapterDevice device;
    private final Listener owner;
    private final int backlog;
    private final CmId id;
    private final InetSocketAddress address;
    private final ArrayDeque<AdapterRequest> untaken = new ArrayDeque<>();
    private int unanswered;
    private boolean closed;
    private @Nullable Failure failure;

    AdapterListener(AdapterDevice device, Listener owner, int port, int backlog) throws RdmaException {
        this.device = device;
        this.owner = owner;
        this.backlog = backlog;
        InetSocketAddress wanted = new InetSocketAddress(device.address, port);
        CmId made = null;
        // A caller may come before this is done.
        synchronized (this) {
            try {
                made = CmId.create(device.loop, this);
                // Checked once registered, so that a thread that ends later finds this listener.
                device.loop.checkRunning();
                // The kernel's queue is not the limit that was asked for, and it drops callers unseen.
                made.listen(wanted, Math.max(backlog, 128));
            } catch (RdmaException e) {
                requireNonNull(made).destroy();
                throw e;
            } catch (Errno e) {
                if (made != null) {
                    made.destroy();
                }
                throw e.failure("Listening on " + Addresses.format(wanted) + " failed", Cause.BAD_ADDRESS_CONFIG)
                        .toException();
            }
            id = made;
            address = new InetSocketAddress(device.address, made.localAddress().getPort());
        }
    }

    @Override
    public synchronized void onCmEvent(CmEvent event) {
        if (event.type() == Cm.RDMA_CM_EVENT_CONNECT_REQUEST) {
            onConnectRequest(event);
        } else if (event.type() == Cm.RDMA_CM_EVENT_DEVICE_REMOVAL) {
            onFailure(Failure.of(
                    Cause.DEVICE_FAULT, "Listening on " + Addresses.format(address) + " failed", event.fact()));
        }
    }

    private void onConnectRequest(CmEvent event) {
        AdapterRequest request;
        try {
            request = new AdapterRequest(this, event);
        } catch (Throwable e) {
            Library.CM.call("rdma_destroy_id", event.id());
            throw e;
        }
        unanswered++;
        if (closed) {
            request.refuse(Cause.CLOSED, "The listener was closed");
        } else if (failure != null) {
            request.onFailure(failure);
        } else if (unanswered > backlog) {
            request.refuse(Cause.RESOURCE_LIMIT, "The listener's backlog of " + backlog + " was full");
        } else {
            untaken.addLast(request);
            request.startDeadline();
            notifyAll();
        }
    }

    @Override
    public synchronized void onFailure(Failure reason) {
        if (failure == null) {
            failure = reason;
            notifyAll();
            List.copyOf(untaken).forEach(request -> request.onFailure(reason));
        }
    }

    void onAnswered(AdapterRequest request) {
        unanswered--;
        untaken.remove(request);
    }

    void onDropped(Failure reason) {
        device.count("callers_dropped", 1);
        if (!closed) {
            device.events.raise(AsyncEvent.Kind.CONNECT_ERROR, owner, reason);
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public synchronized @Nullable RequestHandle take(long timeout) throws RdmaException, InterruptedException {
        long deadline = System.nanoTime() + timeout;
        for (long left = timeout;
                untaken.isEmpty() && !closed && failure == null && left > 0;
                left = deadline - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        if (closed) {
            throw Failures.closed("listener");
        }
        if (failure != null) {
            throw failure.toException();
        }
        return untaken.pollFirst();
    }

    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(untaken).forEach(request -> request.refuse(Cause.CLOSED, "The listener was closed"));
        id.destroy();
        notifyAll();
    }
}
