package dev.verbena.ibverbs.event;

import dev.verbena.ibverbs.device.IbvContext;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.Libc.PollFd;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.AsyncEventStruct;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Uninterruptibly;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one thread of a device. It waits in {@code poll} for asynchronous events, completion events and RDMA CM events,
 * passes each to its {@link EventHandler}, and runs deadlines. Every blocked wait depends on it, so no handler may wait
 * for a peer.
 *
 * <p>A native object's context member holds a token that maps to its handler. Unlike an address, a token is never
 * reused. Destroying a native object blocks until its events are acknowledged. So an event is acknowledged before its
 * handler is called, or the destroying thread could wait for this one while it holds the lock that the handler needs.
 */
public final class EventThread {
    private final long completionChannel;
    private final long cmChannel;
    private final long context;
    private final int port;
    private final EventHandler device;
    private final int wakeUpFd;
    private final Thread thread;
    private final EventThreadGuard guard;
    private final AtomicLong lastToken = new AtomicLong();

    /** It is changed under locks, so it must not block, as a {@code ConcurrentHashMap} may on its monitors. */
    private final Map<Long, EventHandler> handlers = new ConcurrentSkipListMap<>();

    private final Deadlines deadlines = new Deadlines();
    private volatile boolean closed;

    /**
     * Creates the event channels, but does not start the thread.
     *
     * @param usesCm whether to open the RDMA CM, which a host need not have for a device that is opened by name
     * @param device gets the events of the device and of its port
     */
    public EventThread(IbvContext ibvContext, int port, boolean usesCm, EventHandler device) throws ErrnoException {
        this.context = ibvContext.pointer();
        this.port = port;
        this.device = device;
        guard = new EventThreadGuard(ibvContext.name(), device);
        thread = Thread.ofPlatform()
                .name("verbena-events-" + ibvContext.name())
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(this::runGuarded);
        completionChannel = NativeLibrary.IBVERBS.callForPointer("ibv_create_comp_channel", context);
        cmChannel = usesCm ? NativeLibrary.RDMACM.call("rdma_create_event_channel") : 0;
        boolean cmFailed = usesCm && cmChannel == 0;
        wakeUpFd = cmFailed ? -1 : (int) NativeLibrary.LIBC.call("eventfd", 0, Libc.EFD_CLOEXEC);
        if (wakeUpFd < 0) {
            ErrnoException error =
                    new ErrnoException(cmFailed ? "rdma_create_event_channel" : "eventfd", NativeLibrary.errno());
            destroyChannels();
            throw error;
        }
    }

    public long completionChannel() {
        return completionChannel;
    }

    public long cmChannel() {
        return cmChannel;
    }

    public void start() throws RdmaException {
        guard.start(thread);
    }

    /** Throws if the thread has ended with an error. */
    public void checkRunning() throws RdmaException {
        guard.checkRunning();
    }

    /** Fails one of many objects. An error is only logged, so that the others still fail. */
    public void fail(EventHandler handler, Failure failure) {
        guard.fail(handler, failure);
    }

    /** Returns the token to store in the native object's context member. */
    public long register(EventHandler handler) {
        long token = lastToken.incrementAndGet();
        handlers.put(token, handler);
        return token;
    }

    public void reassign(long token, EventHandler handler) {
        handlers.put(token, handler);
    }

    public void unregister(long token) {
        handlers.remove(token);
    }

    public List<EventHandler> handlers() {
        return List.copyOf(handlers.values());
    }

    /** Sets the handler's deadline, in place of any that it had. */
    public void setDeadline(EventHandler handler, long nanos) {
        deadlines.set(handler, System.nanoTime() + nanos);
        wake();
    }

    public void cancelDeadline(EventHandler handler) {
        deadlines.cancel(handler);
    }

    private void wake() {
        NativeLibrary.LIBC.call("eventfd_write", wakeUpFd, 1);
    }

    private void runGuarded() {
        guard.run(this::run);
    }

    private void run() {
        int[] descriptors = {
            Verbs.Context.ASYNC_FD.getInt(context),
            Verbs.CompChannel.FD.getInt(completionChannel),
            cmChannel == 0 ? -1 : RdmaCma.Channel.FD.getInt(cmChannel),
            wakeUpFd
        };
        try (Arena arena = Arena.ofConfined()) {
            long size = PollFd.STRUCT.size();
            long pollFds = arena.allocate(size * descriptors.length, Long.BYTES).address();
            long scratch =
                    arena.allocate(AsyncEventStruct.STRUCT.size(), Long.BYTES).address();
            for (int index = 0; index < descriptors.length; index++) {
                NativeLibrary.LIBC.call("fcntl", descriptors[index], Libc.F_SETFL, Libc.O_NONBLOCK);
                PollFd.FD.set(pollFds + index * size, descriptors[index]);
                PollFd.EVENTS.set(pollFds + index * size, Libc.POLLIN);
            }
            while (!closed) {
                NativeLibrary.LIBC.call("poll", pollFds, descriptors.length, deadlines.millisToNext(System.nanoTime()));
                for (int index = 0; index < descriptors.length; index++) {
                    handleDescriptor(index, pollFds + index * size, scratch);
                }
            }
        }
    }

    private void handleDescriptor(int index, long pollFds, long scratch) {
        long ready = PollFd.REVENTS.get(pollFds);
        switch (ready == 0 ? -1 : index) {
            case 0 -> takeAsyncEvents(scratch);
            case 1 -> takeCompletionEvents(scratch);
            case 2 -> takeCmEvents(scratch);
            case 3 -> NativeLibrary.LIBC.call("eventfd_read", wakeUpFd, scratch);
            default -> {}
        }
        if (index == 3) {
            deadlines.runDue(System.nanoTime(), handler -> guard.deliver(handler, EventHandler::onDeadline));
        }
        if ((ready & (Libc.POLLERR | Libc.POLLHUP)) != 0) {
            // The device is gone, and its descriptor would be ready for ever.
            PollFd.FD.set(pollFds, -1);
        }
    }

    private void takeAsyncEvents(long event) {
        while ((int) NativeLibrary.IBVERBS.call("ibv_get_async_event", context, event) == 0) {
            int type = AsyncEventStruct.EVENT_TYPE.getInt(event);
            EventHandler handler;
            try {
                handler = handlerOfAsyncEvent(type, event);
            } finally {
                NativeLibrary.IBVERBS.call("ibv_ack_async_event", event);
            }
            if (handler != null) {
                guard.deliver(handler, target -> target.onAsyncEvent(type));
            }
        }
    }

    private @Nullable EventHandler handlerOfAsyncEvent(int type, long event) {
        long element = AsyncEventStruct.ELEMENT_QP.get(event);
        return switch (type) {
            case Verbs.IBV_EVENT_CQ_ERR -> handlers.get(Verbs.Cq.CQ_CONTEXT.get(element));
            case Verbs.IBV_EVENT_QP_FATAL,
                    Verbs.IBV_EVENT_QP_REQ_ERR,
                    Verbs.IBV_EVENT_QP_ACCESS_ERR,
                    Verbs.IBV_EVENT_QP_LAST_WQE_REACHED -> handlers.get(Verbs.Qp.QP_CONTEXT.get(element));
            case Verbs.IBV_EVENT_SRQ_ERR, Verbs.IBV_EVENT_SRQ_LIMIT_REACHED ->
                handlers.get(Verbs.Srq.SRQ_CONTEXT.get(element));
            case Verbs.IBV_EVENT_DEVICE_FATAL -> device;
            default -> AsyncEventStruct.ELEMENT_PORT_NUM.getInt(event) == port ? device : null;
        };
    }

    private void takeCompletionEvents(long out) {
        while ((int) NativeLibrary.IBVERBS.call("ibv_get_cq_event", completionChannel, out, out + Long.BYTES) == 0) {
            NativeLibrary.IBVERBS.call("ibv_ack_cq_events", NativeMemory.pointerAt(out), 1);
            EventHandler handler = handlers.get(NativeMemory.pointerAt(out + Long.BYTES));
            if (handler != null) {
                guard.deliver(handler, EventHandler::onCompletionEvent);
            }
        }
    }

    private void takeCmEvents(long out) {
        while ((int) NativeLibrary.RDMACM.call("rdma_get_cm_event", cmChannel, out) == 0) {
            takeCmEvent(NativeMemory.pointerAt(out), out);
        }
    }

    private void takeCmEvent(long raw, long scratch) {
        long id = RdmaCma.Event.ID.get(raw);
        // A connection request comes with a new id, which is ours to destroy unless a listener gets it.
        boolean ownsId = RdmaCma.Event.EVENT.getInt(raw) == RdmaCma.RDMA_CM_EVENT_CONNECT_REQUEST;
        try {
            // The new id has inherited its listener's token.
            long token = RdmaCma.Id.CONTEXT.get(id);
            RdmaCmEvent event;
            EventHandler handler;
            try {
                event = RdmaCmEvent.read(raw);
                handler = handlers.get(token);
            } finally {
                NativeLibrary.RDMACM.call("rdma_ack_cm_event", raw);
            }
            // An asynchronous error says more than the disconnect that follows it, so it is delivered first.
            takeAsyncEvents(scratch);
            if (handler != null) {
                Consumer<EventHandler> delivery = target -> target.onCmEvent(event);
                ownsId = false;
                guard.deliver(handler, delivery);
            }
        } finally {
            if (ownsId) {
                NativeLibrary.RDMACM.call("rdma_destroy_id", id);
            }
        }
    }

    public void stop() {
        closed = true;
        wake();
        Uninterruptibly.await(thread::isAlive, thread::join);
    }

    /** Frees the channels. The thread must not be running, and every object that used them must be destroyed. */
    public void close() {
        NativeLibrary.LIBC.call("close", wakeUpFd);
        destroyChannels();
    }

    private void destroyChannels() {
        if (cmChannel != 0) {
            NativeLibrary.RDMACM.call("rdma_destroy_event_channel", cmChannel);
        }
        NativeLibrary.IBVERBS.call("ibv_destroy_comp_channel", completionChannel);
    }
}
