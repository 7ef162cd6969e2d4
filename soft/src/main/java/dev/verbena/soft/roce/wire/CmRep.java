package dev.verbena.soft.roce.wire;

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

    public static CmOptions options(Mad mad) {
        return new CmOptions(0, 0, 0, mad.byteAt(27) >> 5, (mad.byteAt(26) & 1) != 0, (mad.byteAt(27) & 1 << 4) != 0);
    }

    public Mad encode(Mad request, int ownId, long guid, CmOptions options) {
        Mad mad = CmMessage.message(CmMessage.REP, request.transaction(), ownId, CmMessage.senderId(request));
        mad.body
                .putInt(12, queuePair << 8)
                .putInt(20, receivePsn << 8)
                .put(24, (byte) inboundReadDepth)
                .put(25, (byte) outboundReadDepth)
                .put(26, (byte) (ACK_DELAY << 3 | (options.flowControl() ? 1 : 0)))
                .put(27, (byte) (options.rnrRetryCount() << 5 | (options.srq() ? 1 << 4 : 0)))
                .putLong(28, guid)
                .put(36, privateData);
        return mad;
    }
}
