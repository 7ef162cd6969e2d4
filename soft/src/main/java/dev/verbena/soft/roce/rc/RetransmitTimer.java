package dev.verbena.soft.roce.rc;

import dev.verbena.verbs.Retries;
import dev.verbena.verbs.support.InfinibandCodes;

/**
 * Computes when a requester retransmits, and when it gives up. The retransmission timeout follows the measured
 * round-trip time (RFC 6298), and is usually far below the queue pair's local ACK timeout. The requester gives up only
 * after the retry count and all the ACK timeouts that it allows have passed with no progress.
 */
final class RetransmitTimer {
    private static final long LEAST_NANOS = 3_000_000;
    private static final long FIRST_NANOS = 20_000_000;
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

    RetransmitTimer(Retries settings) {
        retries = settings.timeouts();
        timeout = InfinibandCodes.timeoutNanos(InfinibandCodes.timeoutCode(settings.ackTimeout()));
    }

    /** Starts the timeout again, because the peer has acknowledged something new or nothing was outstanding. */
    void restart(long now) {
        stuckSince = now;
        waitingSince = now;
        retriesUsed = 0;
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

    void onArrivedBefore(long psn, long now) {
        if (psn > timedPsn) {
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

    long deadline() {
        long early = Math.max(LEAST_NANOS, srtt + 4 * rttVariance) << backoff;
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
