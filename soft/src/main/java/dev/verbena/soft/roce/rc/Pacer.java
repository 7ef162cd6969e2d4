package dev.verbena.soft.roce.rc;

import dev.verbena.soft.loop.Timer;

/**
 * Spreads a large window over the round-trip time, so that it does not overflow a queue on its way. Packets are released
 * in bursts that one system call can carry, and the clock is read once for each burst.
 */
final class Pacer {
    /** A timer can be this late, so the bursts that fell due meanwhile leave together. */
    private static final long TIMER_GRANULARITY_NANOS = 1_000_000;

    private final RcConnection connection;
    private final CongestionWindow window;
    private final RetransmitTimer retransmitTimer;
    private final Timer timer;
    private long released;
    private long nextBurst;

    Pacer(RcConnection connection, CongestionWindow window, RetransmitTimer retransmitTimer) {
        this.connection = connection;
        this.window = window;
        this.retransmitTimer = retransmitTimer;
        timer = connection.newTimer(connection::sendRequests);
    }

    /** Whether so many packets may be sent, or asked for, now. If not, the connection is called when they may. */
    boolean admits(long packets) {
        if (released < packets && !releaseBurst(packets)) {
            return false;
        }
        released -= packets;
        return true;
    }

    private boolean releaseBurst(long packets) {
        long burst = Math.max(packets, window.burst());
        if (window.needsPacing()) {
            long now = connection.now();
            if (now < nextBurst) {
                if (!timer.isArmed()) {
                    timer.armIn(nextBurst - now);
                }
                return false;
            }
            // The rate is 1.5 windows in a round trip, so that the window remains the limit while it grows.
            long gap = 2 * burst * retransmitTimer.smoothedRtt() / (3L * window.size());
            nextBurst = Math.max(nextBurst, now - TIMER_GRANULARITY_NANOS) + gap;
        }
        released += burst;
        return true;
    }

    void stop() {
        timer.cancel();
    }
}
