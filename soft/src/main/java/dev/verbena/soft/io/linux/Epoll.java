package dev.verbena.soft.io.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.soft.io.linux.Libc.Function;
import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * An epoll instance, with an eventfd that ends a wait and a timerfd for short timeouts. Both are edge-triggered, so
 * neither is ever read. One thread at a time may wait, and any may call the other methods.
 */
final class Epoll {
    private static final int EPOLL_CTL_ADD = 1;
    private static final int EPOLL_CTL_DEL = 2;
    private static final int EPOLLIN = 1;
    private static final int EPOLLET = 1 << 31;
    private static final int CLOCK_MONOTONIC = 1;
    private static final int MOST_EVENTS = 8;

    /** {@code struct epoll_event} is packed on x86-64 only. Its data is the descriptor. */
    private static final int EVENT_DATA = "amd64".equals(System.getProperty("os.arch")) ? 4 : 8;

    private static final int EVENT_BYTES = EVENT_DATA + Long.BYTES;

    /** In {@code struct itimerspec}. */
    private static final int IT_VALUE_NANOS = 24;

    private static final long MILLISECOND = 1_000_000;

    /** A longer wait is rounded down to milliseconds, which needs no timerfd. The caller then waits for the rest. */
    private static final long LONGEST_EXACT_NANOS = 2 * MILLISECOND;

    /** The collector frees it, so that a late call meets no freed memory. */
    private final Arena arena = Arena.ofAuto();

    private final MemorySegment ready = arena.allocate((long) MOST_EVENTS * EVENT_BYTES, Long.BYTES);
    private final MemorySegment timeout = arena.allocate(IT_VALUE_NANOS + Long.BYTES, Long.BYTES);

    /** Guards what follows, so that no descriptor is used once its number may be another file's. */
    private final ProgressLock lock = new ProgressLock();

    private final MemorySegment event = arena.allocate(EVENT_BYTES, Long.BYTES);
    private int epoll = -1;
    private int wakeUp = -1;
    private int timer = -1;

    /** How many events the last wait gave. Only the thread that waits uses it. */
    private int readyCount;

    Epoll() throws IOException {
        int flags = Libc.NONBLOCK | Libc.CLOEXEC;
        try {
            epoll = Libc.check(Libc.call(Function.EPOLL_CREATE1, Libc.CLOEXEC, 0, 0, 0, 0));
            wakeUp = Libc.check(Libc.call(Function.EVENTFD, 0, flags, 0, 0, 0));
            timer = Libc.check(Libc.call(Function.TIMERFD_CREATE, CLOCK_MONOTONIC, flags, 0, 0, 0));
            Libc.check(control(EPOLL_CTL_ADD, wakeUp, EPOLLIN | EPOLLET));
            Libc.check(control(EPOLL_CTL_ADD, timer, EPOLLIN | EPOLLET));
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** From now on, a wait ends while the descriptor is readable. */
    void add(int descriptor) throws IOException {
        try (var _ = lock.hold()) {
            Libc.check(control(EPOLL_CTL_ADD, descriptor, EPOLLIN));
        }
    }

    void remove(int descriptor) {
        try (var _ = lock.hold()) {
            control(EPOLL_CTL_DEL, descriptor, 0);
        }
    }

    private int control(int operation, int descriptor, int events) {
        event.set(JAVA_INT, 0, events);
        event.set(JAVA_INT, EVENT_DATA, descriptor);
        return Libc.call(Function.EPOLL_CTL, epoll, operation, descriptor, event.address(), 0);
    }

    /** Waits for at most so many nanoseconds, or with no limit for {@link TimerHeap#NEVER}. It may return early. */
    void await(long nanos) throws IOException {
        long millis = -1;
        if (nanos <= 0) {
            millis = 0;
        } else if (nanos <= LONGEST_EXACT_NANOS) {
            timeout.set(JAVA_LONG, IT_VALUE_NANOS, nanos);
            Libc.check(Libc.call(Function.TIMERFD_SETTIME, timer, 0, timeout.address(), 0, 0));
        } else if (nanos != TimerHeap.NEVER) {
            millis = Math.min(nanos / MILLISECOND, Integer.MAX_VALUE);
        }
        // With these arguments it fails only if a signal interrupts it.
        readyCount = Libc.attempt(Function.EPOLL_WAIT, epoll, ready.address(), MOST_EVENTS, millis, 0);
    }

    /** Whether the last wait found the descriptor readable. */
    boolean wasReady(int descriptor) {
        for (int index = 0; index < readyCount; index++) {
            if (ready.get(JAVA_INT, (long) index * EVENT_BYTES + EVENT_DATA) == descriptor) {
                return true;
            }
        }
        return false;
    }

    /** Ends the current or the next wait. */
    void wakeUp() {
        try (var _ = lock.hold()) {
            if (wakeUp >= 0) {
                Libc.call(Function.EVENTFD_WRITE, wakeUp, 1, 0, 0, 0);
            }
        }
    }

    /** No thread may be waiting. */
    void close() {
        try (var _ = lock.hold()) {
            Libc.close(timer);
            Libc.close(wakeUp);
            Libc.close(epoll);
            timer = -1;
            wakeUp = -1;
            epoll = -1;
        }
    }
}
