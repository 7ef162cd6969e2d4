package dev.verbena.sdp.stream;

import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.sync.ProgressLock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * The one thread that serves the sockets of an {@code Sdp} while their callers are elsewhere, as a kernel would. It sends
 * what was written, returns credits, and runs the {@linkplain Watchdog watchdogs}. An idle socket is only an armed
 * completion queue in its channel. The thread runs while there are sockets.
 */
public final class BackgroundPoller {
    /** How often it checks that callers still poll. It slows down while no socket has anything left to send. */
    private static final long LEAST_STAND_BY_NANOS = 2_000_000;

    private static final long MOST_STAND_BY_NANOS = 32_000_000;

    private final CompletionChannel channel = CompletionChannel.open();
    private final long watchdogNanos;
    private final GuardedSet<Pump> sockets = new GuardedSet<>();

    /** The sockets whose application threads have polled lately. A check takes each out, and it may add itself again. */
    private final Queue<Pump> standingBy = new ArrayDeque<>();

    private final ProgressLock standByLock = new ProgressLock();
    private final ProgressLock threadLock = new ProgressLock();
    private boolean running;
    private volatile long standByNanos = LEAST_STAND_BY_NANOS;
    private volatile boolean hurried;
    private volatile boolean hasStandByTimer;

    public BackgroundPoller(Duration probeInterval) {
        watchdogNanos = probeInterval.toNanos();
    }

    CompletionChannel.Registration add(Pump socket, CompletionQueue queue) throws RdmaException {
        try (var _ = threadLock.hold()) {
            if (!running) {
                Threads.start(Threads.daemon("verbena-sdp", this::run));
                running = true;
            }
            CompletionChannel.Registration registration =
                    channel.register(queue, () -> serve(socket, Pump::onQueueReady));
            sockets.add(socket);
            return registration;
        }
    }

    void remove(Pump socket) {
        sockets.remove(socket);
    }

    void standBy(Pump socket) {
        try (var _ = standByLock.hold()) {
            standingBy.add(socket);
        }
        if (!hasStandByTimer) {
            channel.wakeUp();
        }
    }

    private int standingByCount() {
        try (var _ = standByLock.hold()) {
            return standingBy.size();
        }
    }

    private Pump nextStandingBy() {
        try (var _ = standByLock.hold()) {
            return standingBy.remove();
        }
    }

    /** A socket that is not watched has something to send, so its callers must not be missed for long. */
    void hurry() {
        if (!hurried) {
            hurried = true;
            if (standByNanos > LEAST_STAND_BY_NANOS) {
                channel.wakeUp();
            }
        }
    }

    /** Ends the thread. The sockets must have ended. */
    public void close() {
        channel.close();
    }

    private void run() {
        long lastWatchdog = System.nanoTime();
        long lastCheck = lastWatchdog;
        while (true) {
            long now = System.nanoTime();
            if (now - lastWatchdog >= watchdogNanos) {
                lastWatchdog = now;
                if (stopIfUnused()) {
                    return;
                }
                sockets.forEach(socket -> serve(socket, Pump::checkTimers));
            }
            if (!hasStandByTimer) {
                lastCheck = now;
            } else if (now - lastCheck >= standByInterval()) {
                lastCheck = now;
                checkCallers();
            }
            long timeout = lastWatchdog + watchdogNanos - now;
            // Cleared before the set is read, so that a socket which is added meanwhile wakes the channel.
            hasStandByTimer = false;
            if (standingByCount() == 0) {
                standByNanos = LEAST_STAND_BY_NANOS;
            } else {
                hasStandByTimer = true;
                timeout = Math.min(timeout, lastCheck + standByInterval() - now);
            }
            if (!await(timeout)) {
                return;
            }
        }
    }

    private long standByInterval() {
        return hurried ? LEAST_STAND_BY_NANOS : standByNanos;
    }

    private void checkCallers() {
        standByNanos = hurried ? LEAST_STAND_BY_NANOS : Math.min(2 * standByNanos, MOST_STAND_BY_NANOS);
        // A socket that still has something to send asks again when it is checked.
        hurried = false;
        for (int left = standingByCount(); left > 0; left--) {
            serve(nextStandingBy(), Pump::checkCallers);
        }
    }

    /** Returns false once the channel is closed. */
    private boolean await(long nanos) {
        try {
            channel.await(Duration.ofNanos(Math.max(0, nanos)));
        } catch (RdmaException closed) {
            return false;
        } catch (InterruptedException stray) {
            // Nothing of ours interrupts this thread.
        } catch (RuntimeException | Error e) {
            UnexpectedErrors.log("SDP's background thread met an error, and carries on", e);
            LockSupport.parkNanos(MOST_STAND_BY_NANOS);
        }
        return true;
    }

    private boolean stopIfUnused() {
        try (var _ = threadLock.hold()) {
            running = !sockets.isEmpty() || standingByCount() > 0;
            return !running;
        }
    }

    /** An error costs the one socket, and never the thread. */
    private static void serve(Pump socket, Consumer<Pump> work) {
        try {
            try {
                work.accept(socket);
            } catch (RuntimeException | Error e) {
                socket.fail(e);
            }
        } catch (RuntimeException | Error e) {
            UnexpectedErrors.log("Ending an SDP connection failed", e);
        }
    }
}
