package dev.verbena.uverbs.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An epoll instance with a handler for each descriptor. It never waits: its owner watches {@link #descriptor}. */
public final class EventLoop implements AutoCloseable {
    private static final int EPOLL_CLOEXEC = 0x8_0000;
    private static final int EPOLL_CTL_ADD = 1;
    private static final int EPOLL_CTL_DEL = 2;
    private static final int EPOLLIN = 1;
    private static final int MOST_EVENTS = 64;

    /** {@code struct epoll_event} is packed on x86-64 only. */
    private static final int DATA = "amd64".equals(System.getProperty("os.arch")) ? 4 : 8;

    private static final int EVENT_BYTES = DATA + Long.BYTES;

    private final int epoll = (int) Syscall.EPOLL_CREATE1.check(EPOLL_CLOEXEC);
    private final MemorySegment event = Arena.ofAuto().allocate(EVENT_BYTES, Long.BYTES);
    private final MemorySegment ready = Arena.ofAuto().allocate((long) MOST_EVENTS * EVENT_BYTES, Long.BYTES);
    private @Nullable Runnable[] handlers = new Runnable[64];

    public EventLoop() throws ErrnoException {}

    /** It is readable while any of the watched ones is. */
    public int descriptor() {
        return epoll;
    }

    /** Runs the handler while the descriptor is readable or has hung up, and now and then when it is neither. */
    public void watch(int descriptor, Runnable handler) throws ErrnoException {
        event.set(JAVA_INT, 0, EPOLLIN);
        event.set(JAVA_INT, DATA, descriptor);
        Syscall.EPOLL_CTL.check(epoll, EPOLL_CTL_ADD, descriptor, event.address());
        if (descriptor >= handlers.length) {
            handlers = Arrays.copyOf(handlers, 2 * descriptor);
        }
        handlers[descriptor] = handler;
    }

    /** Must come before the descriptor is closed. */
    public void forget(int descriptor) {
        if (descriptor < handlers.length && handlers[descriptor] != null) {
            handlers[descriptor] = null;
            Syscall.EPOLL_CTL.call(epoll, EPOLL_CTL_DEL, descriptor, event.address());
        }
    }

    /** Runs the handlers of the descriptors that are ready now, and returns whether there were any. */
    public boolean serveReady() {
        int count = Syscall.EPOLL_WAIT.call(epoll, ready.address(), MOST_EVENTS, 0);
        for (int index = 0; index < count; index++) {
            Runnable handler = handlers[ready.get(JAVA_INT, (long) index * EVENT_BYTES + DATA)];
            if (handler != null) {
                handler.run();
            }
        }
        return count > 0;
    }

    @Override
    public void close() {
        Syscall.close(epoll);
    }
}
