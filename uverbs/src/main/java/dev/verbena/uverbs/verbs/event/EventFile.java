package dev.verbena.uverbs.verbs.event;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.uverbs.abi.IbUserVerbs.AsyncEventDesc;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Our end of a socket pair, from whose other end a program reads one event at a time. */
final class EventFile {
    /** A socket holds a few hundred events. This many more wait here, and any further ones are lost. */
    private static final int MAX_BACKLOG = 1 << 14;

    private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LAST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private record Event(long element, int type) {}

    private final int socket;

    /** A completion event is laid out as the start of an asynchronous one. */
    private final MemorySegment record = Arena.ofAuto().allocate(AsyncEventDesc.STRUCT.size(), Long.BYTES);

    private final int recordBytes;
    private final Deque<Event> backlog = new ArrayDeque<>();
    private final Timer retry;
    private long retryNanos = FIRST_RETRY_NANOS;

    EventFile(ProgressGroup group, int socket, Struct event) {
        this.socket = socket;
        recordBytes = event.size();
        retry = group.newTimer(this::sendBacklog);
    }

    /** Returns false if the event is lost. */
    boolean raise(long element, int type) {
        if (backlog.isEmpty() && send(element, type)) {
            return true;
        }
        boolean kept = backlog.size() < MAX_BACKLOG && backlog.add(new Event(element, type));
        sendBacklog();
        return kept;
    }

    private boolean send(long element, int type) {
        AsyncEventDesc.ELEMENT.set(record, element);
        AsyncEventDesc.EVENT_TYPE.set(record, type);
        int flags = UnixSockets.MSG_DONTWAIT | UnixSockets.MSG_NOSIGNAL;
        return Syscall.SEND.call(socket, record.address(), recordBytes, flags) == recordBytes;
    }

    private void sendBacklog() {
        while (!backlog.isEmpty() && send(backlog.element().element, backlog.element().type)) {
            backlog.remove();
            retryNanos = FIRST_RETRY_NANOS;
        }
        if (!backlog.isEmpty() && !retry.isArmed()) {
            retry.armIn(retryNanos);
            retryNanos = Math.min(2 * retryNanos, LAST_RETRY_NANOS);
        }
    }

    /**
     * Takes back an object's unread events, and returns how many there were. All the events are read from the socket, and
     * the others are sent again in their order.
     *
     * @param reader our copy of the program's end
     */
    int withdraw(int reader, long element) {
        List<Event> unread = new ArrayList<>();
        while (Syscall.RECV.call(reader, record.address(), recordBytes, UnixSockets.MSG_DONTWAIT) == recordBytes) {
            unread.add(new Event(AsyncEventDesc.ELEMENT.get(record), AsyncEventDesc.EVENT_TYPE.getInt(record)));
        }
        unread.reversed().forEach(backlog::addFirst);
        int before = backlog.size();
        backlog.removeIf(event -> event.element == element);
        int withdrawn = before - backlog.size();
        sendBacklog();
        return withdrawn;
    }

    /** Whether the program's end has been closed everywhere. Anything that the program wrote to it is discarded. */
    boolean hasHungUp() {
        int result = Syscall.RECV.call(socket, record.address(), recordBytes, UnixSockets.MSG_DONTWAIT);
        return result <= 0 && result != -Errno.EAGAIN;
    }

    void close() {
        retry.cancel();
        backlog.clear();
        Syscall.close(socket);
    }
}
