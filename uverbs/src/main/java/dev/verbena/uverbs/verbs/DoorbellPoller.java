package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import java.util.ArrayList;
import java.util.List;

/**
 * Polls the send rings that were used a moment ago, since waking our thread costs several times what a small message
 * does. Their doorbells stay rung meanwhile. So the shim sends no message, and has a program that polls for completions
 * yield its core, as we do between polls. A slow yield shows that some thread keeps the core, and then only a wake-up
 * gets it back soon. So polling stops for a while, which doubles each time.
 */
final class DoorbellPoller {
    private static final long QUIET_NANOS = 50_000;
    private static final long SLOW_YIELD_NANOS = 200_000;
    private static final long LEAST_PAUSE_NANOS = 5_000_000;
    private static final long MOST_PAUSE_NANOS = 500_000_000;
    /** Polling that lasted this long has saved more than its slow yield cost. */
    private static final int YIELDS_THAT_PAY = 200;

    private static final int MOST_QUEUE_PAIRS = 16;

    private final IbDevice device;
    private final ProgressGroup group;
    private final Timer timer;
    private final List<UserQp> polled = new ArrayList<>(MOST_QUEUE_PAIRS);

    private long lastWork;
    private long pausedUntil;
    private long pause = LEAST_PAUSE_NANOS;
    private long quickYields;

    DoorbellPoller(IbDevice device) {
        this.device = device;
        group = device.group();
        timer = group.newTimer(this::poll);
    }

    /** Returns whether the queue pair is polled from now on. */
    boolean offer(UserQp qp) {
        lastWork = group.now();
        if (polled.contains(qp)) {
            return true;
        }
        if (lastWork < pausedUntil || polled.size() == MOST_QUEUE_PAIRS) {
            return false;
        }
        polled.add(qp);
        if (!timer.isArmed()) {
            timer.armIn(0);
        }
        return true;
    }

    void remove(UserQp qp) {
        polled.remove(qp);
    }

    /** The group looks at its descriptors between one call and the next. */
    private void poll() {
        boolean worked = false;
        for (int index = 0; index < polled.size(); index++) {
            worked |= polled.get(index).takeRequests();
        }
        device.deliverLoopback();
        long now = group.now();
        lastWork = worked ? now : lastWork;
        if (now - lastWork < QUIET_NANOS && yieldsQuickly(now)) {
            timer.armIn(0);
            return;
        }
        while (!polled.isEmpty()) {
            polled.removeLast().ringDoorbell();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // The program that shares our core is waiting to see its completion.
    private boolean yieldsQuickly(long before) {
        Thread.yield();
        long now = group.now();
        if (now - before < SLOW_YIELD_NANOS) {
            quickYields++;
            return true;
        }
        pause = quickYields >= YIELDS_THAT_PAY ? 0 : Math.clamp(2 * pause, LEAST_PAUSE_NANOS, MOST_PAUSE_NANOS);
        pausedUntil = now + pause;
        quickYields = 0;
        return false;
    }
}
