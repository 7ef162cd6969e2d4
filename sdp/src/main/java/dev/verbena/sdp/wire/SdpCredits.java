package dev.verbena.sdp.wire;

/**
 * A connection's sequence numbers and send credits. A credit is a receive that the peer has posted and that none of our
 * messages has consumed.
 *
 * <p>The last credit is used only for a credit update, and an update always advertises new receives. The peer can use
 * those only after it has seen the update, and its next message then returns our credit. So flow control cannot
 * deadlock.
 */
public final class SdpCredits {
    /** The credits that data may not use: one for a control message, and one for a credit update. */
    public static final int RESERVE = 2;

    // If both ends had only two credits left, each credit update would trigger another. Four prevents that.
    private static final int PREFERRED_RESERVE = 4;

    private int sent;
    private int received;
    private int acknowledged;
    private int sendLimit;
    private int peerSendLimit;
    private int maxPeerBuffers;
    private boolean receivedOnlyUpdates = true;

    /** Starts from the buffers that the two ends named in Hello and HelloAck. */
    public SdpCredits(int ownBuffers, int peerBuffers) {
        this(ownBuffers, peerBuffers, 0);
    }

    SdpCredits(int ownBuffers, int peerBuffers, int sequence) {
        sent = sequence;
        received = sequence;
        acknowledged = sequence;
        sendLimit = sequence + peerBuffers;
        peerSendLimit = sequence + ownBuffers;
        maxPeerBuffers = peerBuffers;
    }

    public boolean allowData() {
        return sendLimit - sent > (maxPeerBuffers >= 2 * PREFERRED_RESERVE ? PREFERRED_RESERVE : RESERVE);
    }

    public boolean allowControl() {
        return sendLimit - sent >= RESERVE;
    }

    /** Whether to send a credit update, because the peer knows of at most half of our posted receives. */
    public boolean isUpdateDue(int posted) {
        int known = peerSendLimit - received;
        return sendLimit - sent > 0 && 2 * known <= posted && (posted > RESERVE || known == 0 || !receivedOnlyUpdates);
    }

    /** Records a message of ours that advertises this many posted receives, and returns its MSeq. */
    public int onSend(int posted) {
        peerSendLimit = received + posted;
        receivedOnlyUpdates = true;
        return ++sent;
    }

    /** Checks and counts the header of a message from the peer. */
    public void onReceive(int sequence, int acknowledges, int buffers, boolean isUpdate) throws SdpViolation {
        if (sequence != received + 1) {
            throw new SdpViolation("It sent message " + text(sequence) + " where " + text(received + 1) + " was due.");
        }
        if (peerSendLimit == received) {
            throw new SdpViolation("It sent message " + text(sequence) + " without a credit.");
        }
        if (Integer.compareUnsigned(acknowledges - acknowledged, sent - acknowledged) > 0) {
            throw new SdpViolation("It acknowledged message " + text(acknowledges) + ", but only " + text(acknowledged)
                    + " to " + text(sent) + " could be.");
        }
        // OFED decrements Bufs just before it advances MSeqAck, so their sum can be one too low.
        int limit = acknowledges + buffers;
        if (sendLimit - limit > 1) {
            throw new SdpViolation("It took back " + (sendLimit - limit) + " credits that it had given.");
        }
        if (limit - sendLimit > 0) {
            sendLimit = limit;
        }
        received = sequence;
        acknowledged = acknowledges;
        maxPeerBuffers = Math.max(maxPeerBuffers, buffers);
        receivedOnlyUpdates &= isUpdate;
    }

    /** The MSeq of the peer's last message. */
    public int received() {
        return received;
    }

    /** Whether the peer's MSeqAck has reached this MSeq. */
    public boolean isAcknowledged(int sequence) {
        return acknowledged - sequence >= 0;
    }

    private static String text(int sequence) {
        return Integer.toUnsignedString(sequence);
    }
}
