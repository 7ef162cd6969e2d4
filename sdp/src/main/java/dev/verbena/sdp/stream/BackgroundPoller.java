package dev.verbena.sdp.stream;

import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.progress.ExternalEventSource;
import dev.verbena.verbs.progress.ParkingSource;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.sync.ProgressLock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The one thread that makes progress for the sockets of a device while no application thread polls them. It connects,
 * accepts, sends buffered data, returns credits, and runs the sockets' watchdogs. An idle socket is only an armed completion queue in
 * its channel. The thread starts with the first socket, and ends within a probe interval of the last.
 */
public final class BackgroundPoller {
    /**
     * How often it checks that application threads still poll. The interval doubles while no socket has data to send.
     */
    private static final long MIN_STAND_BY_NANOS = 2_000_000;

    private static final long MAX_STAND_BY_NANOS = 32_000_000;

    /** The same for a socket that a selector watches, and that has nothing to send. */
    private static final long SELECTOR_STAND_BY_NANOS = 500_000_000;

    private final CompletionChannel channel = ExternalEventSource.openChannel(new ParkingSource());
    private final long watchdogNanos;
    private final AtomicInteger sockets = new AtomicInteger();

    /** The sockets whose watchdogs have something to time. */
    private final GuardedSet<SocketPoller> watchdogs = new GuardedSet<>();

    /** The sockets whose application threads have polled lately. A check takes each out, and it may add itself again. */
    private final Queue<SocketPoller> standingBy = new ArrayDeque<>();

    private final GuardedSet<SocketPoller> leftToSelectors = new GuardedSet<>();
    private final ProgressLock standByLock = new ProgressLock();
    private final ProgressLock threadLock = new ProgressLock();
    private final StandByTimer standByTimer =
            new StandByTimer(() -> standingByCount() > 0, this::standByInterval, this::checkApplicationPolling);
    private final StandByTimer selectorTimer = new StandByTimer(
            () -> !leftToSelectors.isEmpty(), () -> SELECTOR_STAND_BY_NANOS, this::checkSelectorPolling);
    private boolean running;
    private volatile long standByNanos = MIN_STAND_BY_NANOS;
    private volatile boolean earlyCheckRequested;

    public BackgroundPoller(Duration probeInterval) {
        watchdogNanos = probeInterval.toNanos();
    }

    /** Makes a registration with the thread's channel, whose action must not wait. The thread runs while there is any. */
    public CompletionChannel.Registration register(Function<CompletionChannel, CompletionChannel.Registration> maker)
            throws RdmaException {
        try (var _ = threadLock.hold()) {
            if (!running) {
                Threads.start(Threads.daemon("verbena-sdp", this::run));
                running = true;
            }
            CompletionChannel.Registration registration = maker.apply(channel);
            sockets.incrementAndGet();
            return registration;
        }
    }

    public void deregister(CompletionChannel.Registration registration) {
        registration.close();
        sockets.decrementAndGet();
    }

    CompletionChannel.Registration add(SocketPoller socket, CompletionQueue queue) throws RdmaException {
        return register(own -> own.register(queue, () -> serve(socket, SocketPoller::onQueueReady)));
    }

    void startWatchdog(SocketPoller socket) {
        watchdogs.add(socket);
    }

    void stopWatchdog(SocketPoller socket) {
        watchdogs.remove(socket);
    }

    void standBy(SocketPoller socket) {
        try (var _ = standByLock.hold()) {
            standingBy.add(socket);
        }
        if (!standByTimer.isRunning()) {
            channel.wakeUp();
        }
    }

    void standByForSelector(SocketPoller socket) {
        leftToSelectors.add(socket);
        if (!selectorTimer.isRunning()) {
            channel.wakeUp();
        }
    }

    void forget(SocketPoller socket) {
        stopWatchdog(socket);
        leftToSelectors.remove(socket);
    }

    private int standingByCount() {
        try (var _ = standByLock.hold()) {
            return standingBy.size();
        }
    }

    private SocketPoller nextStandingBy() {
        try (var _ = standByLock.hold()) {
            return standingBy.remove();
        }
    }

    /** Asks for the shortest check interval, because a socket that is not polled in the background has data to send. */
    void requestEarlyCheck() {
        if (!earlyCheckRequested) {
            earlyCheckRequested = true;
            if (standByNanos > MIN_STAND_BY_NANOS) {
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
        while (true) {
            long now = System.nanoTime();
            if (now - lastWatchdog >= watchdogNanos) {
                lastWatchdog = now;
                if (stopIfUnused()) {
                    return;
                }
                watchdogs.forEach(socket -> serve(socket, SocketPoller::checkTimers));
            }
            standByTimer.checkIfDue(now);
            selectorTimer.checkIfDue(now);
            long nextCheck = Math.min(standByTimer.schedule(now), selectorTimer.schedule(now));
            if (!standByTimer.isRunning()) {
                standByNanos = MIN_STAND_BY_NANOS;
            }
            if (!await(Math.min(nextCheck, lastWatchdog + watchdogNanos - now))) {
                return;
            }
        }
    }

    private long standByInterval() {
        return earlyCheckRequested ? MIN_STAND_BY_NANOS : standByNanos;
    }

    private void checkApplicationPolling() {
        standByNanos = earlyCheckRequested ? MIN_STAND_BY_NANOS : Math.min(2 * standByNanos, MAX_STAND_BY_NANOS);
        // A socket that still has something to send asks again when it is checked.
        earlyCheckRequested = false;
        for (int left = standingByCount(); left > 0; left--) {
            serve(nextStandingBy(), SocketPoller::onCheckSoon);
        }
    }

    private void checkSelectorPolling() {
        leftToSelectors.forEach(socket -> {
            leftToSelectors.remove(socket);
            serve(socket, SocketPoller::onCheckLater);
        });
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
            LockSupport.parkNanos(MAX_STAND_BY_NANOS);
        }
        return true;
    }

    private boolean stopIfUnused() {
        try (var _ = threadLock.hold()) {
            running = sockets.get() > 0 || standingByCount() > 0;
            return !running;
        }
    }

    /** An error ends that socket's connection, but never the thread. */
    private static void serve(SocketPoller socket, Consumer<SocketPoller> work) {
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
