package dev.verbena.soft.roce;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Faults;
import dev.verbena.soft.engine.Timer;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.support.Timeouts;

/**
 * Finds out that an idle connection's peer has gone, as TCP's keep-alive does. The probe is an empty Write with a
 * sequence number that is already acknowledged: any responder takes it for a duplicate, runs nothing, and answers.
 */
final class KeepAlive {
    private static final int PROBES = 16;

    private final ReliableLink link;
    private final Flight flight;
    private final long idle;
    private final Timer timer;
    private long heard;
    private int probes;

    KeepAlive(ReliableLink link, Flight flight) {
        this.link = link;
        this.flight = flight;
        idle = link.station.stallTimeout;
        timer = link.newTimer(this::look);
        timer.armIn(idle);
    }

    private void look() throws Fault {
        long before = heard;
        heard = link.queuePair.counters().get(Counter.FRAMES_RECEIVED);
        // Requests in flight have timeouts of their own.
        if (heard != before || flight.isWaiting() || !link.hasMetPeer()) {
            probes = 0;
            timer.armIn(idle);
            return;
        }
        if (probes++ == PROBES) {
            MtuMismatch mismatch = link.blackHoles().ofSilentQueuePair();
            if (mismatch != null) {
                throw link.fault(mismatch);
            }
            String fact =
                    "The connection was idle, and the peer answered no probe for " + Timeouts.describe(idle) + ".";
            throw Fault.of(
                    Cause.PEER_UNREACHABLE,
                    Faults.connectionFailed(link.queuePair),
                    link.station.explainSilence(link.path.peer(), fact));
        }
        if (probes > 1) {
            link.blackHoles().onSilence();
        }
        link.sendProbe(0);
        timer.armIn(idle / PROBES);
    }

    void stop() {
        timer.cancel();
    }
}
