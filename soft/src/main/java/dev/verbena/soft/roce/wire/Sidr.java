package dev.verbena.soft.roce.wire;

/** The messages of service ID resolution (IBA 12.11), which finds the UD queue pair of a service. */
public final class Sidr {
    public static final int REQ = 0x17;
    public static final int REP = 0x18;

    public static final int REQ_PRIVATE_BYTES = 216;
    public static final int REP_PRIVATE_BYTES = 136;

    // The status of a SIDR_REP.
    public static final int SUCCESS = 0;
    public static final int UNSUPPORTED = 1;
    public static final int REJECT = 2;

    /** The fields of a SIDR_REP. */
    @SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
    public record Reply(int status, int queuePair, int queueKey, byte[] privateData) {
        public static Reply of(Mad mad) {
            return new Reply(mad.byteAt(4), mad.threeBytesAt(8), mad.body.getInt(20), mad.slice(96, REP_PRIVATE_BYTES));
        }

        public Mad encode(Mad request) {
            Mad mad = CmMessage.message(REP, request.transaction(), requestId(request), status << 24);
            mad.body
                    .putInt(8, queuePair << 8)
                    .putLong(12, serviceId(request))
                    .putInt(20, queueKey)
                    .put(96, privateData);
            return mad;
        }
    }

    private Sidr() {}

    public static boolean isIn(Mad mad) {
        return CmMessage.isSend(mad) && (mad.attribute() == REQ || mad.attribute() == REP);
    }

    public static Mad request(long transaction, int requestId, long serviceId, byte[] privateData) {
        Mad mad = CmMessage.message(REQ, transaction, requestId, 0);
        mad.body.putChar(4, (char) 0xFFFF).putLong(8, serviceId).put(16, privateData);
        return mad;
    }

    /** The requester chooses it, and the reply repeats it. */
    public static int requestId(Mad mad) {
        return mad.body.getInt(0);
    }

    public static long serviceId(Mad request) {
        return request.body.getLong(8);
    }

    public static byte[] privateData(Mad request) {
        return request.slice(16, REQ_PRIVATE_BYTES);
    }
}
