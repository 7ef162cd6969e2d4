package dev.verbena.verbs;

import dev.verbena.verbs.support.Checks;
import java.time.Duration;

/**
 * A queue pair's retry counts and timers, for lost packets and for a receiver that is not ready (RNR). Immutable: each
 * {@code with} method returns a changed copy. Times are rounded up to the next value that InfiniBand can encode.
 *
 * @see Capability#RETRIES
 */
public final class Retries {
    /** The RNR retry count that means no limit. */
    public static final int ENDLESS = 7;

    private static final Retries DEFAULTS = new Retries(7, Duration.ofMillis(500), ENDLESS, Duration.ofNanos(640_000));

    private final int timeouts;
    private final Duration ackTimeout;
    private final int notReady;
    private final Duration notReadyDelay;

    private Retries(int timeouts, Duration ackTimeout, int notReady, Duration notReadyDelay) {
        this.timeouts = timeouts;
        this.ackTimeout = ackTimeout;
        this.notReady = notReady;
        this.notReadyDelay = notReadyDelay;
    }

    public static Retries defaults() {
        return DEFAULTS;
    }

    /**
     * How often, from 0 to 7, to retransmit after an ACK timeout, before failing with {@code RETRY_EXC_ERR}; 7 and 500
     * ms by default. C names: {@code retry_cnt} and {@code timeout}.
     */
    public Retries withTimeouts(int retries, Duration ackTimeout) {
        return new Retries(
                Checks.between("retries", retries, 0, 7),
                Checks.positive("ackTimeout", ackTimeout),
                notReady,
                notReadyDelay);
    }

    /**
     * How often, from 0 to 6 or by default {@link #ENDLESS}, to retransmit after an RNR NAK, before failing with
     * {@code RNR_RETRY_EXC_ERR}. C name: {@code rnr_retry}.
     */
    public Retries withNotReady(int retries) {
        return new Retries(timeouts, ackTimeout, Checks.between("retries", retries, 0, ENDLESS), notReadyDelay);
    }

    /** How long this side's RNR NAKs tell the peer to wait, 0.64 ms by default. C name: {@code min_rnr_timer}. */
    public Retries withNotReadyDelay(Duration delay) {
        return new Retries(timeouts, ackTimeout, notReady, Checks.positive("delay", delay));
    }

    public int timeouts() {
        return timeouts;
    }

    public Duration ackTimeout() {
        return ackTimeout;
    }

    public int notReady() {
        return notReady;
    }

    public Duration notReadyDelay() {
        return notReadyDelay;
    }
}
