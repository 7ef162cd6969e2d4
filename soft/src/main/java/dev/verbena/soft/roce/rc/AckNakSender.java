package dev.verbena.soft.roce.rc;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.roce.wire.AethSyndrome;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.queue.Fault;

/**
 * Sends a responder's ACKs, NAKs and RNR NAKs, and coalesces the ACKs.
 *
 * <p>An ACK costs as much as a small message, so one ACK covers all the packets of a receive batch. If the application
 * usually replies to a message at once, the ACK is delayed until that reply has been sent, which keeps it out of the
 * round-trip time. If the peer also keeps sending without waiting for ACKs, one ACK covers several round trips.
 * Whenever a delay turns out to have kept the peer waiting, ACKs are sent promptly for a while, and that while doubles
 * each time. NAKs are sent at the end of the batch.
 */
final class AckNakSender {
    /** A post this soon after a message counts as the reply to it. It is also the longest delay of a requested ACK. */
    private static final long REPLY_NANOS = 30_000;

    /** The longest delay of an ACK for packets that did not have AckReq set. */
    private static final long UNREQUESTED_ACK_NANOS = 500_000;

    private static final int MOST_HELD_PACKETS = 8;
    private static final int LEAST_PENALTY = 8;
    private static final int MOST_PENALTY = 4096;
    private static final int NONE = -1;

    private final RcConnection connection;
    private final RcResponder responder;
    private final ResponderResources resources;
    private final ProgressGroup group;
    private final Timer timer;
    private int owed = NONE;

    /**
     * The PSN of the newest Send or Write packet. An ACK never has that of a later Read or atomic: if the response was
     * lost, rxe would complete the request with no data (COMPST_WRITE_SEND in rxe_comp.c).
     */
    private long ackPsn = Long.MIN_VALUE;

    private int packets;
    private boolean ackRequested;
    private boolean urgent;
    private boolean replied;
    private boolean refused;
    private boolean repliesAtOnce;
    private long lastAckRequest = -REPLY_NANOS;

    /** The number of further replies that are each followed by an ACK, because a delayed ACK kept the peer waiting. */
    private int promptAcks = LEAST_PENALTY;

    private int penalty = LEAST_PENALTY;

    AckNakSender(RcConnection connection, RcResponder responder, ResponderResources resources) {
        this.connection = connection;
        this.responder = responder;
        this.resources = resources;
        group = connection.group();
        timer = connection.newTimer(this::onHeldTooLong);
    }

    void oweAck(RocePacket packet) {
        owed = AethSyndrome.ACK;
        ackPsn = responder.expectedPsn() - 1;
        replied = false;
        ackRequested |= packet.hasAckReq();
        urgent |= ++packets > MOST_HELD_PACKETS ? ackRequested : packet.hasAckReq() && !packet.has(BthOpcode.LAST);
    }

    /** A duplicate request has asked for an ACK. If a NAK is already owed, that is sent instead. */
    void oweAckAgain(long psn) {
        // A probe reuses the last PSN that its sender saw acknowledged, which may be a Read's.
        ackPsn = Math.max(ackPsn, psn);
        oweNak(owed == NONE ? AethSyndrome.ACK : owed);
    }

    long ackPsn() {
        return ackPsn;
    }

    void sendAckAgain() {
        oweAckAgain(ackPsn);
        send();
    }

    void oweNak(int syndrome) {
        owed = syndrome;
        ackRequested = true;
        urgent = true;
    }

    /** A response is on its way that acknowledges everything. */
    void oweNothing() {
        owed = NONE;
        ackRequested = false;
        urgent = false;
        packets = 0;
        timer.cancel();
    }

    void endBatch() {
        if (connection.queuePair().isLoopback()) {
            send();
        } else if (ackRequested) {
            lastAckRequest = group.now();
            if (urgent || !repliesAtOnce) {
                send();
            } else {
                timer.armIn(REPLY_NANOS);
            }
        } else if (owed != NONE && !timer.isArmed()) {
            timer.armIn(UNREQUESTED_ACK_NANOS);
        }
    }

    /** The program has posted requests, and they have left. */
    void onPosted() {
        replied = true;
        if (!ackRequested) {
            repliesAtOnce = repliesAtOnce || group.now() - lastAckRequest < REPLY_NANOS;
        } else if (promptAcks > 0) {
            promptAcks--;
            send();
        } else if (packets >= MOST_HELD_PACKETS) {
            penalty = Math.max(LEAST_PENALTY, penalty / 2);
            send();
        }
    }

    private void onHeldTooLong() {
        if (ackRequested && replied) {
            promptAcks = penalty;
            penalty = Math.min(MOST_PENALTY, 2 * penalty);
        } else if (ackRequested) {
            repliesAtOnce = false;
        }
        send();
    }

    /** An acknowledgement that overtook a Read's data would tell the requester that the data was lost. */
    private void send() {
        if (owed != NONE && resources.isEmpty()) {
            send(owed, owed == AethSyndrome.ACK ? ackPsn : responder.expectedPsn());
            oweNothing();
        }
    }

    private void send(int syndrome, long psn) {
        connection.begin(BthOpcode.ACKNOWLEDGE, psn, 0).setAeth(syndrome, responder.msn());
        connection.send();
        if (syndrome != AethSyndrome.ACK) {
            connection.count(AethSyndrome.isRnrNak(syndrome) ? Counter.RNR_NAKS_SENT : Counter.NAKS_SENT);
        }
    }

    /** Sends a fatal NAK, and returns the fault that ends the connection. */
    Fault refuse(NakException nak, long psn) {
        oweNothing();
        refused = true;
        send(nak.syndrome, psn);
        return nak.fault;
    }

    boolean hasRefused() {
        return refused;
    }

    /** Sends the ACK that is still owed. */
    void stop() {
        send();
        timer.cancel();
    }
}
