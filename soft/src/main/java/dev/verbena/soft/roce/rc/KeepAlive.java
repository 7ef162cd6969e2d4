package dev.verbena.soft.roce.rc;

import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Timer;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.support.Timeouts;

/**
 * Finds out that an idle connection's peer has gone, as TCP's keep-alive does. The probe is an empty Write with a
 * sequence number that is already acknowledged: any responder takes it for a duplicate, runs nothing, and answers.
 */
final class KeepAlive {
    private static final int PROBES = 16;

    private final RcConnection connection;
    private final PsnTracker psnTracker;
    private final long idle;
    private final Timer timer;
    private long heard;
    private int probes;

    KeepAlive(RcConnection connection, PsnTracker psnTracker) {
        this.connection = connection;
        this.psnTracker = psnTracker;
        idle = connection.stallTimeout();
        timer = connection.newTimer(this::check);
        if (connection.queuePair().usesKeepAlive()) {
            timer.armIn(idle);
        }
    }

    private void check() throws Fault {
        long before = heard;
        heard = connection.counters().get(Counter.FRAMES_RECEIVED);
        // Requests in flight have timeouts of their own.
        if (heard != before || psnTracker.isWaiting() || !connection.hasMetPeer()) {
            probes = 0;
            timer.armIn(idle);
            return;
        }
        if (probes++ == PROBES) {
            MtuMismatch mismatch = connection.blackHoles().ofSilentQueuePair();
            if (mismatch != null) {
                throw connection.fault(mismatch);
            }
            String fact =
                    "The connection was idle, and the peer answered no probe for " + Timeouts.describe(idle) + ".";
            throw Fault.of(
                    Cause.PEER_UNREACHABLE,
                    TransportFaults.connectionFailed(connection.queuePair()),
                    connection.explainSilence(fact));
        }
        if (probes > 1) {
            connection.blackHoles().onSilence();
        }
        connection.sendProbe(0);
        timer.armIn(idle / PROBES);
    }

    void stop() {
        timer.cancel();
    }
}
