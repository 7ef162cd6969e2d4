package dev.verbena.sdp.protocol;

import dev.verbena.sdp.wire.Bsdh;
import dev.verbena.sdp.wire.MessageType;
import dev.verbena.sdp.wire.SdpViolation;

/** The SrcAvail that we sent, until the peer has read or declined it. Combined mode allows only one at a time. */
final class LocalSrcAvail {
    /** Combined mode requires at least one byte of payload in a SrcAvail. A whole cache line keeps the rest aligned. */
    private static final int INLINE_BYTES = 64;

    private final MessageTransport messages;
    private int remaining;
    private int sequence;
    private boolean cancelWanted;
    private boolean cancelSent;

    LocalSrcAvail(MessageTransport messages) {
        this.messages = messages;
    }

    /** The bytes that the caller must put into the next message before it calls {@link #open}. */
    int inlineBytes() {
        return Math.min(INLINE_BYTES, messages.payloadRoom(MessageType.SRC_AVAIL));
    }

    int inlineAt() {
        return messages.nextMessage() + MessageType.SRC_AVAIL.headerBytes();
    }

    void open(int count, int key, long address) {
        Bsdh.putSrcAvail(messages.bytes(), messages.nextMessage(), count, key, address);
        sequence = messages.send(MessageType.SRC_AVAIL, inlineBytes());
        remaining = count - inlineBytes();
        cancelWanted = false;
        cancelSent = false;
    }

    boolean isOpen() {
        return remaining > 0;
    }

    void cancel() {
        cancelWanted = true;
    }

    void advance() {
        if (isOpen() && cancelWanted && !cancelSent && messages.canSendControl()) {
            messages.send(MessageType.SRC_AVAIL_CANCEL, 0);
            cancelSent = true;
        }
    }

    /** Handles an RdmaRdCompl. The peer may send several for one SrcAvail. */
    void onRdmaRdCompl(long count) throws SdpViolation {
        if (!isOpen() || count > remaining) {
            throw new SdpViolation("It reported having read " + count + " bytes, but " + remaining + " were on offer.");
        }
        remaining -= (int) count;
    }

    /**
     * Handles a SendSm, and returns how many bytes must now be sent as Data. A SendSm whose MSeqAck precedes this
     * SrcAvail answers the cancel of an earlier one, and is ignored.
     */
    int onSendSm() {
        if (!messages.isAcknowledged(sequence)) {
            return 0;
        }
        int declined = remaining;
        remaining = 0;
        return declined;
    }
}
