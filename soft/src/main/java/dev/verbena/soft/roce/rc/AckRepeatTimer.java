package dev.verbena.soft.roce.rc;

import dev.verbena.soft.loop.Timer;

/**
 * Repeats the ACK of a message that the peer has begun to retransmit, though all of it had arrived.
 *
 * <p>If the first ACK reaches rxe while it retransmits, rxe advances its PSN but does not complete the request
 * (COMPST_WRITE_SEND in rxe_comp.c). It then needs the ACK of the last duplicate. If either of those is lost, its timer
 * finds no PSN outstanding and retransmits nothing, so the request would never complete.
 */
final class AckRepeatTimer {
    private static final long FIRST_NANOS = 8_000_000;
    private static final int REPEATS = 3;

    private final AckNakSender ackSender;
    private final Timer timer;
    private int repeats;

    AckRepeatTimer(RcConnection connection, AckNakSender ackSender) {
        this.ackSender = ackSender;
        timer = connection.newTimer(this::repeat);
    }

    /** A duplicate has come that is not the last packet of its message. */
    void onRetransmission() {
        repeats = 0;
        timer.armIn(FIRST_NANOS);
    }

    private void repeat() {
        ackSender.sendAckAgain();
        if (++repeats < REPEATS) {
            timer.armIn(FIRST_NANOS << (2 * repeats));
        }
    }

    /** A new request stops the repeats too, because the response to it acknowledges all earlier ones. */
    void stop() {
        timer.cancel();
    }
}
