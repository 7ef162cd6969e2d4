package dev.verbena.uverbs.ucma;

import dev.verbena.uverbs.ipc.Call;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The events of one open file. The program's descriptor is readable while any wait, because it then holds a message. There is
 * one for each of the first events, so that each of them wakes a waiting thread or an edge-triggered epoll.
 */
final class EventChannel {
    /** Far fewer than a socket's buffer holds. */
    private static final int MAX_MESSAGES = 64;

    private static final MemorySegment BYTE = Arena.global().allocate(1);

    private static final int F_GETFL = 3;
    private static final int O_NONBLOCK = 0x800;
    private static final long READER_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final int socket;
    private final LongSupplier clock;
    private final Deque<CmEvent> events = new ArrayDeque<>();
    private int messages;
    private long lastAdded;

    /** The thread that last asked for an event, or 0. */
    private int reader;

    EventChannel(int socket, LongSupplier clock) {
        this.clock = clock;
        this.socket = socket;
    }

    void add(CmEvent event) {
        events.add(event);
        lastAdded = clock.getAsLong();
        int flags = UnixSockets.MSG_DONTWAIT | UnixSockets.MSG_NOSIGNAL;
        if (messages < MAX_MESSAGES && Syscall.SEND.call(socket, BYTE.address(), 1, flags) == 1) {
            messages++;
        }
    }

    @Nullable
    CmEvent firstFor(int thread) {
        reader = thread;
        return events.peek();
    }

    void removeFirst() {
        events.remove();
    }

    /**
     * Whether removing an ID's events could leave another thread blocked, which has seen the descriptor readable and is on its
     * way to read. Linux has the same race, but our calls are slower, and programs such as rping would lose it often.
     */
    boolean mayStrandReader(RdmaId id, Call call) {
        return reader != 0
                && reader != call.thread()
                && !events.isEmpty()
                && clock.getAsLong() - lastAdded < READER_GRACE_NANOS
                && events.stream().allMatch(event -> event.id().equals(id))
                && (Syscall.FCNTL.call(call.descriptor(), F_GETFL, 0, 0) & O_NONBLOCK) == 0;
    }

    List<CmEvent> removeAllOf(RdmaId id) {
        List<CmEvent> removed =
                events.stream().filter(event -> event.id().equals(id)).toList();
        events.removeIf(event -> event.id().equals(id));
        return removed;
    }

    /** Takes the messages of the events that are gone from a copy of the program's descriptor. */
    void takeSpareMessages(int descriptor) {
        for (; messages > events.size(); messages--) {
            Syscall.RECV.call(descriptor, BYTE.address(), 1, UnixSockets.MSG_DONTWAIT);
        }
    }
}
