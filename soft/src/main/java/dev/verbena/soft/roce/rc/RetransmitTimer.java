package dev.verbena.soft.roce.rc;

import dev.verbena.soft.roce.port.SharedSendWindow;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.support.InfinibandCodes;

/**
 * Computes when a requester retransmits, and when it gives up. The retransmission timeout follows the measured
 * round-trip time (RFC 6298), and is usually far below the queue pair's local ACK timeout. The requester gives up only
 * after the retry count and all the ACK timeouts that it allows have passed with no progress.
 *
 * <p>That timeout is still hundreds of round trips on a short path. So while packets are being lost, a tail loss probe
 * (RFC 8985) comes first. It repeats the last PSN, which draws an ACK or reveals the gap, and leaves the window alone.
 */
final class RetransmitTimer {
    private static final long LEAST_NANOS = 3_000_000;
    private static final long FIRST_NANOS = 20_000_000;
    private static final long LEAST_PROBE_NANOS = 250_000;

    /** How long after a loss probes are sent. A path that loses nothing is spared their timer and their duplicates. */
    private static final long PROBING_NANOS = 1_000_000_000;

    private static final int BACKOFF_KEPT = 4;
    private static final long NOT_TIMING = Long.MAX_VALUE;

    private final int retries;
    private final long timeout;
    private long srtt;
    private long rttVariance = FIRST_NANOS / 4;
    private int backoff;
    private int retriesUsed;
    private long stuckSince;
    private long waitingSince;
    private long timedPsn = NOT_TIMING;
    private long timedSince;
    private long probingUntil = Long.MIN_VALUE;
    private boolean probed;

    RetransmitTimer(Retries settings) {
        retries = settings.timeouts();
        timeout = InfinibandCodes.timeoutNanos(InfinibandCodes.timeoutCode(settings.ackTimeout()));
    }

    /** Starts the timeout again, because the peer has acknowledged something new or nothing was outstanding. */
    void restart(long now) {
        stuckSince = now;
        waitingSince = now;
        retriesUsed = 0;
        probed = false;
        backoff = Math.min(backoff, BACKOFF_KEPT);
    }

    boolean isTiming() {
        return timedPsn != NOT_TIMING;
    }

    /** Starts a round-trip measurement on the first transmission of a packet with AckReq. */
    void time(long psn, long now) {
        timedPsn = psn;
        timedSince = now;
    }

    long smoothedRtt() {
        return srtt;
    }

    /** The peer has acknowledged every PSN before this one. A round-trip sample also goes to the shared window. */
    void onArrivedBefore(long psn, long now, SharedSendWindow.Share share) {
        if (psn > timedPsn) {
            share.onRoundTrip(timedSince, now);
            long sample = now - timedSince;
            rttVariance = srtt == 0 ? sample / 2 : rttVariance + (Math.abs(sample - srtt) - rttVariance) / 4;
            srtt = srtt == 0 ? sample : srtt + (sample - srtt) / 8;
            backoff = 0;
            timedPsn = NOT_TIMING;
        }
        restart(now);
    }

    /** Karn's algorithm: an ACK could now be for either transmission, so it gives no round-trip sample. */
    void onSentAgain(long now) {
        timedPsn = NOT_TIMING;
        waitingSince = now;
    }

    /** A NAK or a gap in the responses has shown that the path loses packets. */
    void onLoss(long now) {
        probingUntil = now + PROBING_NANOS;
        probed = false;
    }

    /** When to send a tail loss probe, or {@link Long#MAX_VALUE} if none is due before the next progress. */
    long probeDeadline() {
        return probed || retriesUsed > 1 || srtt == 0 || retries == 0 || waitingSince > probingUntil
                ? Long.MAX_VALUE
                : waitingSince + Math.max(LEAST_PROBE_NANOS, 2 * srtt);
    }

    void onProbed() {
        probed = true;
        timedPsn = NOT_TIMING;
    }

    long deadline() {
        // A steady path has almost no variance, but pacing delays the packet with AckReq.
        long early = Math.max(LEAST_NANOS, srtt + Math.max(4 * rttVariance, srtt)) << backoff;
        long next = waitingSince + (retries == 0 ? timeout : Math.min(early, timeout));
        return retriesUsed < retries ? next : Math.min(next, stuckSince + retryBudget());
    }

    /** Notes that the deadline has passed, and tells whether to give up. */
    boolean onTimeout(long now) {
        backoff += LEAST_NANOS << backoff < timeout ? 1 : 0;
        return onRetry(now);
    }

    /** Counts a retry that made no progress, and returns whether to give up. */
    boolean onRetry(long now) {
        return ++retriesUsed > retries && now - stuckSince >= retryBudget();
    }

    long retryBudget() {
        return (retries + 1) * timeout;
    }
}
