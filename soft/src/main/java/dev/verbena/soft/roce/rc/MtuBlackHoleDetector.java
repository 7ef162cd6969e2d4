package dev.verbena.soft.roce.rc;

import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.verbs.queue.Fault;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Tells a path MTU that is too large from a dead peer and from random loss. While one packet is lost again and again,
 * it probes the path. It finds a mismatch only if the peer answers something smaller all that time.
 */
final class MtuBlackHoleDetector {
    private static final int LOSSES_BEFORE_PROBING = 3;
    private static final long LEAST_STEP_NANOS = 1_000_000;
    private static final long MOST_STEP_NANOS = 250_000_000;

    private final RcConnection connection;

    /** How long this end's requester retries before it gives up. */
    private final long retryNanos;

    private final MtuProbe sizes;
    private final HostProbe host;
    private final Stall request = new Stall();
    private final Stall rnrRead = new Stall();
    private final Stall readResponse = new Stall();
    private final Stall gap = new Stall();
    private long lastRepeatedRead = Long.MAX_VALUE;
    private int readResponseBytes;

    MtuBlackHoleDetector(RcConnection connection) {
        this.connection = connection;
        retryNanos = new RetransmitTimer(connection.retries()).retryBudget();
        sizes = new MtuProbe(connection, Math.clamp(retryNanos / 80, LEAST_STEP_NANOS, MOST_STEP_NANOS));
        host = new HostProbe(connection);
    }

    /** The losses of one sequence number. */
    private final class Stall {
        private long psn = Long.MIN_VALUE;
        private long first;
        private long last;
        private long losses;
        private boolean probed;

        void onLoss(long lostPsn) {
            last = connection.now();
            if (lostPsn != psn) {
                psn = lostPsn;
                first = last;
                losses = 0;
                probed = false;
            }
            losses++;
        }

        boolean hasLasted(long nanos) {
            return losses >= LOSSES_BEFORE_PROBING && last - first >= nanos;
        }

        boolean isBeingProbed() {
            return probed && connection.now() - last < retryNanos / 2;
        }

        /** No path that carries the connection manager's datagrams is too small for the least path MTU. */
        void probeIfStuck(int payloadBytes) {
            if (payloadBytes > PathMtus.LEAST && hasLasted(retryNanos / 16)) {
                if (!probed) {
                    probed = true;
                    sizes.forget();
                }
                sizes.runFor(retryNanos / 4);
            }
        }
    }

    void onRepeatedAck() {
        sizes.onAck();
    }

    /** The requester goes back for a packet, or for a Read response, with this payload. */
    void onRequestLost(long psn, int payloadBytes) {
        request.onLoss(psn);
        request.probeIfStuck(payloadBytes);
        if (request.hasLasted(retryNanos / 16)) {
            onSilence();
        }
    }

    /** The peer's queue pair has left several packets unanswered. */
    void onSilence() {
        if (connection.mayExceedPeersInterface()) {
            host.send();
        }
    }

    /** The mismatch that has used up the requester's retries, if that is what did. */
    @Nullable
    MtuMismatch ofRequest(int payloadBytes, boolean read) {
        MtuMismatch found = !request.probed ? null : read ? ofInbound(payloadBytes) : ofOutbound(payloadBytes);
        return found != null ? found : ofSilentQueuePair();
    }

    /** When rxe cannot send a request's packet, it moves its queue pair to the error state and tells the peer nothing. */
    @Nullable
    MtuMismatch ofSilentQueuePair() {
        if (!connection.mayExceedPeersInterface() || !host.isOnlyQueuePairSilent()) {
            return null;
        }
        return new MtuMismatch(
                "The peer's host answers, but its queue pair has stopped, and has sent only small packets. Linux does"
                        + " this when it has accepted a path MTU, here " + connection.mtu()
                        + ", that its interface does not carry. Any other error of that queue pair looks the same.",
                PathMtus.OF_ETHERNET);
    }

    /** A Read needs no receive, but rxe answers with an RNR NAK whenever it cannot send the response. */
    @Nullable
    MtuMismatch onReadRnrNak(long psn, int payloadBytes, boolean lastTry) {
        rnrRead.onLoss(psn);
        boolean stuck = rnrRead.hasLasted(retryNanos) || (lastTry && connection.mayExceedPeersInterface());
        if (!stuck || payloadBytes <= PathMtus.LEAST) {
            return null;
        }
        return new MtuMismatch(
                "The peer answered every try with an RNR NAK, as Linux does when its interface does not carry a Read"
                        + " response of " + payloadBytes + " bytes.",
                PathMtus.guessBelow(payloadBytes));
    }

    /** The peer asks again for a Read response. Linux does so for ever, so the responder has to give up by itself. */
    void onReadRepeated(long psn, int payloadBytes) throws Fault {
        // A requester that goes back repeats all its Reads in order, and only the first is known to be lost.
        boolean first = psn <= lastRepeatedRead;
        lastRepeatedRead = psn;
        if (first) {
            readResponseBytes = payloadBytes;
            readResponse.onLoss(psn);
            readResponse.probeIfStuck(payloadBytes);
            if (hasExhaustedRetries(readResponse)) {
                failFor(ofOutbound(payloadBytes));
            }
        }
    }

    /** The peer's later packets have come, for the first time or again, and the one with this sequence number has not. */
    void onGap(long psn) throws Fault {
        gap.onLoss(psn);
        gap.probeIfStuck(connection.mtu());
        if (hasExhaustedRetries(gap)) {
            failFor(ofInbound(connection.mtu()));
        }
    }

    /** The responder waits longer than a requester would, since the peer's requester can name the request that failed. */
    private boolean hasExhaustedRetries(Stall stall) {
        return stall.probed && stall.hasLasted(retryNanos + retryNanos / 4);
    }

    private void failFor(@Nullable MtuMismatch mismatch) throws Fault {
        if (mismatch != null) {
            throw connection.fault(mismatch);
        }
    }

    /** The mismatch for which the peer disconnects, if its DREQ names one or this end's probes have shown one. */
    @Nullable
    MtuMismatch onDisconnect(byte[] privateData) {
        OptionalInt named = PathMtus.inNotice(privateData, connection.mtu());
        if (named.isPresent()) {
            return new MtuMismatch(
                    "The peer disconnected, having found that the path does not carry payloads of " + connection.mtu()
                            + " bytes.",
                    named.getAsInt());
        }
        if (readResponse.isBeingProbed()) {
            return ofOutbound(readResponseBytes);
        }
        return gap.isBeingProbed() ? ofOutbound(connection.mtu()) : ofSilentQueuePair();
    }

    private @Nullable MtuMismatch ofOutbound(int lostBytes) {
        int passing = sizes.largestPassing();
        if (passing == MtuProbe.UNKNOWN || passing >= lostBytes) {
            return null;
        }
        return new MtuMismatch(
                "Packets with payloads of %d bytes were lost every time, while the peer acknowledged probes of %d bytes and no larger ones."
                        .formatted(lostBytes, passing),
                passing);
    }

    /** Probes measure only the way to the peer. If they pass at full size, the limit of the way back is a guess. */
    private @Nullable MtuMismatch ofInbound(int lostBytes) {
        MtuMismatch bothWays = ofOutbound(lostBytes);
        if (bothWays != null || !sizes.passesSteadily(sizes.largestPassing())) {
            return bothWays;
        }
        return new MtuMismatch(
                "The peer's packets with payloads of " + lostBytes
                        + " bytes were lost every time, while its acknowledgements arrived.",
                PathMtus.guessBelow(lostBytes));
    }

    void stop() {
        sizes.stop();
        host.stop();
    }
}
