package dev.verbena.soft.roce.rc;

import dev.verbena.soft.loop.Timer;

/**
 * Tells a responder when to send a sequence NAK because the rest of a message has not come.
 *
 * <p>An adapter has no send window, so a large message can overflow our socket. No later packet then reveals the gap,
 * and the adapter would wait for its ACK timeout, usually half a second, after each socket buffer of data.
 *
 * <p>A responder cannot measure the round-trip time. So the delay starts short, and doubles whenever a NAK draws
 * duplicates, which shows that the peer was only slow.
 */
final class TailLossTimer {
    private static final long LEAST_NANOS = 2_000_000;
    private static final long MOST_NANOS = 256_000_000;
    private static final int MOST_NAKS = 3;

    private final RcResponder responder;
    private final Timer timer;

    /** Each NAK uses up one of the peer's retries, of which it is taken to have as many as we do. */
    private final int mostNaks;

    private long delay = LEAST_NANOS;
    private boolean heard;
    private boolean backingOff;
    private long nakedPsn = Long.MIN_VALUE;
    private int naks;
    private boolean awaitsOutcome;

    TailLossTimer(RcConnection connection, RcResponder responder) {
        this.responder = responder;
        mostNaks = Math.min(MOST_NAKS, connection.retries().timeouts() / 2);
        timer = connection.newTimer(this::check);
    }

    /** A batch of packets has ended, and more must follow. The timer is not moved, so it takes up to two delays. */
    void onIncomplete() {
        heard = timer.isArmed() && !backingOff;
        backingOff = false;
        if (!heard) {
            timer.armIn(delay);
        }
    }

    void onDuplicate() {
        if (awaitsOutcome) {
            awaitsOutcome = false;
            delay = Math.min(MOST_NANOS, 2 * delay);
        }
    }

    private void check() {
        if (!responder.isIncomplete()) {
            return;
        }
        if (heard) {
            heard = false;
            timer.armIn(delay);
            return;
        }
        if (responder.expectedPsn() != nakedPsn) {
            nakedPsn = responder.expectedPsn();
            naks = 0;
            delay = Math.max(LEAST_NANOS, awaitsOutcome ? delay - delay / 8 : delay);
        }
        if (naks < mostNaks) {
            naks++;
            awaitsOutcome = true;
            responder.sendSequenceNak();
            backingOff = true;
            timer.armIn(delay << (2 * naks));
        }
    }

    void stop() {
        timer.cancel();
    }
}
