package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Libc.PollFd;
import dev.verbena.ibverbs.Verbs.Async;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Uninterruptibly;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A device's thread. It blocks on the descriptors of asynchronous events, completion events and the RDMA CM, and runs
 * deadlines.
 *
 * <p>Native objects name their owners by tokens, which unlike addresses are never used again. An event is acknowledged
 * before its owner is told, so that destroying an object never waits for this thread to get a lock.
 */
final class EventLoop {
    /** What a native object's events go to. Each may still come after the owner has closed. */
    interface Owner {
        default void onAsyncEvent(int type) {}

        default void onCompletionEvent() {}

        default void onCmEvent(CmEvent event) {}

        default void onDeadline() {}

        /** An event was lost, or the device has failed. The object must fail, so that nobody waits on it for ever. */
        void onFailure(Failure failure);
    }

    final long completionChannel;
    final long cmChannel;
    private final long context;
    private final int port;
    private final Owner device;
    private final int wakeUp;
    private final Thread thread;
    private final EventThreadGuard guard;
    private final AtomicLong lastToken = new AtomicLong();
    private final Map<Long, Owner> owners = new ConcurrentHashMap<>();
    private final Map<Owner, Long> deadlines = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /** The device is told of the events that are about no other object. */
    EventLoop(Adapter adapter, int port, Owner device) throws Errno {
        this.context = adapter.context;
        this.port = port;
        this.device = device;
        guard = new EventThreadGuard(adapter.name, device);
        thread = Thread.ofPlatform()
                .name("verbena-events-" + adapter.name)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(this::runGuarded);
        completionChannel = Library.VERBS.create("ibv_create_comp_channel", context);
        cmChannel = Library.CM.call("rdma_create_event_channel");
        wakeUp = cmChannel == 0 ? -1 : (int) Library.C.call("eventfd", 0, Libc.EFD_CLOEXEC);
        if (wakeUp < 0) {
            Errno error = new Errno(cmChannel == 0 ? "rdma_create_event_channel" : "eventfd", Library.errno());
            destroyChannels();
            throw error;
        }
    }

    void start() throws RdmaException {
        guard.start(thread);
    }

    /** Throws if the thread has ended with an error. */
    void checkRunning() throws RdmaException {
        guard.checkRunning();
    }

    /** Fails one of many objects. An error is only logged, so that the others still fail. */
    void fail(Owner owner, Failure failure) {
        guard.fail(owner, failure);
    }

    long register(Owner owner) {
        long token = lastToken.incrementAndGet();
        owners.put(token, owner);
        return token;
    }

    void reassign(long token, Owner owner) {
        owners.put(token, owner);
    }

    void forget(long token) {
        owners.remove(token);
    }

    List<Owner> owners() {
        return List.copyOf(owners.values());
    }

    /** Sets the owner's one deadline. */
    void setDeadline(Owner owner, long nanos) {
        deadlines.put(owner, System.nanoTime() + nanos);
        wake();
    }

    void cancelDeadline(Owner owner) {
        deadlines.remove(owner);
    }

    private void wake() {
        Library.C.call("eventfd_write", wakeUp, 1);
    }

    private void runGuarded() {
        guard.run(this::run);
    }

    private void run() {
        int[] descriptors = {
            Verbs.Context.ASYNC_FD.getInt(context),
            Verbs.CompChannel.FD.getInt(completionChannel),
            Cm.Channel.FD.getInt(cmChannel),
            wakeUp
        };
        try (Arena arena = Arena.ofConfined()) {
            long size = PollFd.STRUCT.size();
            long polled = arena.allocate(size * descriptors.length, Long.BYTES).address();
            long scratch = arena.allocate(Async.STRUCT.size(), Long.BYTES).address();
            for (int index = 0; index < descriptors.length; index++) {
                Library.C.call("fcntl", descriptors[index], Libc.F_SETFL, Libc.O_NONBLOCK);
                PollFd.FD.set(polled + index * size, descriptors[index]);
                PollFd.EVENTS.set(polled + index * size, Libc.POLLIN);
            }
            while (!closed) {
                Library.C.call("poll", polled, descriptors.length, millisToNextDeadline());
                for (int index = 0; index < descriptors.length; index++) {
                    serve(index, polled + index * size, scratch);
                }
            }
        }
    }

    private void serve(int index, long polled, long scratch) {
        long ready = PollFd.REVENTS.get(polled);
        switch (ready == 0 ? -1 : index) {
            case 0 -> takeAsyncEvents(scratch);
            case 1 -> takeCompletionEvents(scratch);
            case 2 -> takeCmEvents(scratch);
            case 3 -> Library.C.call("eventfd_read", wakeUp, scratch);
            default -> {}
        }
        if (index == 3) {
            runDeadlines();
        }
        if ((ready & (Libc.POLLERR | Libc.POLLHUP)) != 0) {
            // The device is gone, and its descriptor would be ready for ever.
            PollFd.FD.set(polled, -1);
        }
    }

    private long millisToNextDeadline() {
        long now = System.nanoTime();
        return deadlines.values().stream()
                .mapToLong(deadline -> Math.clamp(Math.ceilDiv(deadline - now, 1_000_000), 0, Integer.MAX_VALUE))
                .min()
                .orElse(-1);
    }

    private void runDeadlines() {
        deadlines.forEach((owner, deadline) -> {
            if (System.nanoTime() - deadline >= 0 && deadlines.remove(owner, deadline)) {
                guard.deliver(owner, Owner::onDeadline);
            }
        });
    }

    private void takeAsyncEvents(long event) {
        while ((int) Library.VERBS.call("ibv_get_async_event", context, event) == 0) {
            int type = Async.EVENT_TYPE.getInt(event);
            Owner owner;
            try {
                owner = ownerOfAsyncEvent(type, event);
            } finally {
                Library.VERBS.call("ibv_ack_async_event", event);
            }
            if (owner != null) {
                guard.deliver(owner, target -> target.onAsyncEvent(type));
            }
        }
    }

    private @Nullable Owner ownerOfAsyncEvent(int type, long event) {
        long element = Async.ELEMENT_QP.get(event);
        return switch (type) {
            case Verbs.IBV_EVENT_CQ_ERR -> owners.get(Verbs.Cq.CQ_CONTEXT.get(element));
            case Verbs.IBV_EVENT_QP_FATAL, Verbs.IBV_EVENT_QP_REQ_ERR, Verbs.IBV_EVENT_QP_ACCESS_ERR ->
                owners.get(Verbs.Qp.QP_CONTEXT.get(element));
            case Verbs.IBV_EVENT_SRQ_ERR, Verbs.IBV_EVENT_SRQ_LIMIT_REACHED ->
                owners.get(Verbs.Srq.SRQ_CONTEXT.get(element));
            case Verbs.IBV_EVENT_DEVICE_FATAL -> device;
            default -> Async.ELEMENT_PORT_NUM.getInt(event) == port ? device : null;
        };
    }

    private void takeCompletionEvents(long out) {
        while ((int) Library.VERBS.call("ibv_get_cq_event", completionChannel, out, out + Long.BYTES) == 0) {
            Library.VERBS.call("ibv_ack_cq_events", Field.pointerAt(out), 1);
            Owner owner = owners.get(Field.pointerAt(out + Long.BYTES));
            if (owner != null) {
                guard.deliver(owner, Owner::onCompletionEvent);
            }
        }
    }

    private void takeCmEvents(long out) {
        while ((int) Library.CM.call("rdma_get_cm_event", cmChannel, out) == 0) {
            takeCmEvent(Field.pointerAt(out), out);
        }
    }

    private void takeCmEvent(long raw, long scratch) {
        long id = Cm.Event.ID.get(raw);
        // A connection request comes with a new id, which is ours to destroy unless a listener gets it.
        boolean ownsId = Cm.Event.EVENT.getInt(raw) == Cm.RDMA_CM_EVENT_CONNECT_REQUEST;
        try {
            // The new id has inherited its listener's token.
            long token = Cm.Id.CONTEXT.get(id);
            CmEvent event;
            Owner owner;
            try {
                event = CmEvent.read(raw);
                owner = owners.get(token);
            } finally {
                Library.CM.call("rdma_ack_cm_event", raw);
            }
            // An asynchronous error says more than the disconnect that follows it, so it is delivered first.
            takeAsyncEvents(scratch);
            if (owner != null) {
                Consumer<Owner> delivery = target -> target.onCmEvent(event);
                ownsId = false;
                guard.deliver(owner, delivery);
            }
        } finally {
            if (ownsId) {
                Library.CM.call("rdma_destroy_id", id);
            }
        }
    }

    void stop() {
        closed = true;
        wake();
        Uninterruptibly.await(thread::isAlive, thread::join);
    }

    /** After {@link #stop}, once every object that uses the channels is gone. */
    void close() {
        Library.C.call("close", wakeUp);
        destroyChannels();
    }

    private void destroyChannels() {
        if (cmChannel != 0) {
            Library.CM.call("rdma_destroy_event_channel", cmChannel);
        }
        Library.VERBS.call("ibv_destroy_comp_channel", completionChannel);
    }
}
