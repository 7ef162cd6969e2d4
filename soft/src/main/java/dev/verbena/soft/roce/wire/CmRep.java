package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.Retries;

/** The fields of a CM reply (REP). */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
public record CmRep(int queuePair, int receivePsn, int inboundReadDepth, int outboundReadDepth, byte[] privateData) {
    public static final int PRIVATE_BYTES = 196;

    /** About 4 ms: the longest that this end holds an acknowledgement back. */
    private static final int ACK_DELAY = 10;

    public static CmRep of(Mad mad) {
        return new CmRep(
                mad.threeBytesAt(12),
                mad.threeBytesAt(20),
                mad.byteAt(24),
                mad.byteAt(25),
                mad.slice(36, PRIVATE_BYTES));
    }

    public Mad encode(Mad request, int ownId, long guid, Retries retries) {
        Mad mad = CmMessage.message(CmMessage.REP, request.transaction(), ownId, CmMessage.senderId(request));
        mad.body
                .putInt(12, queuePair << 8)
                .putInt(20, receivePsn << 8)
                .put(24, (byte) inboundReadDepth)
                .put(25, (byte) outboundReadDepth)
                .put(26, (byte) (ACK_DELAY << 3))
                .put(27, (byte) (retries.notReady() << 5))
                .putLong(28, guid)
                .put(36, privateData);
        return mad;
    }
}
