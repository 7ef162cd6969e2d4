package dev.verbena.uverbs.ucma;

import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events of one open file. The program's descriptor is readable while any wait, because it then holds a message. There is
 * one for each of the first events, so that each of them wakes a waiting thread or an edge-triggered epoll.
 */
final class EventChannel {
    /** Far fewer than a socket's buffer holds. */
    private static final int MAX_MESSAGES = 64;

    private static final MemorySegment BYTE = Arena.global().allocate(1);

    private final int socket;
    private final Deque<CmEvent> events = new ArrayDeque<>();
    private int messages;

    EventChannel(int socket) {
        this.socket = socket;
    }

    void add(CmEvent event) {
        events.add(event);
        int flags = UnixSockets.MSG_DONTWAIT | UnixSockets.MSG_NOSIGNAL;
        if (messages < MAX_MESSAGES && Syscall.SEND.call(socket, BYTE.address(), 1, flags) == 1) {
            messages++;
        }
    }

    @Nullable
    CmEvent first() {
        return events.peek();
    }

    void removeFirst() {
        events.remove();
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
