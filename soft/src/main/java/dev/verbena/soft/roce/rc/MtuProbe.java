package dev.verbena.soft.roce.rc;

import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.soft.roce.wire.RocePacket;
import java.util.Arrays;

/**
 * Measures the largest payload that reaches a connection's peer. Each round sends a probe of the path MTU, and then
 * halves the size until one is acknowledged. An ACK does not say which probe it answers, and any packet may be lost or
 * late, so only what many rounds agree on counts.
 */
final class MtuProbe {
    static final int UNKNOWN = 0;

    private static final int BETWEEN_ROUNDS = 0;
    private static final int LEAST_ROUNDS = 3;

    private final RcConnection connection;
    private final long stepNanos;
    private final Timer timer;

    /** For each size, by its logarithm, the rounds in which it was the first to be acknowledged. */
    private final int[] roundsBySize = new int[Integer.numberOfTrailingZeros(RocePacket.MAX_MTU) + 1];

    private int rounds;
    private int answeredRounds;
    private int size = BETWEEN_ROUNDS;
    private boolean answered;
    private long until;

    MtuProbe(RcConnection connection, long stepNanos) {
        this.connection = connection;
        this.stepNanos = stepNanos;
        timer = connection.newTimer(this::step);
    }

    void forget() {
        Arrays.fill(roundsBySize, 0);
        rounds = 0;
        answeredRounds = 0;
    }

    void runFor(long nanos) {
        until = connection.now() + nanos;
        if (!timer.isArmed()) {
            timer.armIn(stepNanos);
        }
    }

    void onAck() {
        answered = true;
    }

    private void step() {
        if (size == BETWEEN_ROUNDS) {
            if (connection.now() >= until) {
                return;
            }
            send(connection.mtu());
        } else if (answered || size == PathMtus.LEAST) {
            rounds++;
            if (answered) {
                answeredRounds++;
                roundsBySize[Integer.numberOfTrailingZeros(size)]++;
            }
            // The pause lets late ACKs arrive before the next full probe could get the credit for them.
            size = BETWEEN_ROUNDS;
        } else {
            send(size / 2);
        }
        timer.armIn(stepNanos);
    }

    private void send(int payloadBytes) {
        size = payloadBytes;
        answered = false;
        connection.sendProbe(payloadBytes);
    }

    /** The largest size that ended a quarter of the rounds, or {@link #UNKNOWN} if the peer was often silent. */
    int largestPassing() {
        if (answeredRounds >= LEAST_ROUNDS && 4 * answeredRounds >= 3 * rounds) {
            for (int bytes = connection.mtu(); bytes >= PathMtus.LEAST; bytes /= 2) {
                if (4 * roundsEndedBy(bytes) >= answeredRounds) {
                    return bytes;
                }
            }
        }
        return UNKNOWN;
    }

    /** Whether so few probes of a size or their ACKs were lost that chance cannot explain a packet's being lost every time. */
    boolean passesSteadily(int bytes) {
        return bytes != UNKNOWN && 5 * roundsEndedBy(bytes) >= 4 * rounds;
    }

    private int roundsEndedBy(int bytes) {
        return roundsBySize[Integer.numberOfTrailingZeros(bytes)];
    }

    void stop() {
        timer.cancel();
    }
}
