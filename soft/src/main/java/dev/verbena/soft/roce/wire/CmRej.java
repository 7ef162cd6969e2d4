package dev.verbena.soft.roce.wire;

import java.util.stream.Stream;

/** The reason codes of a CM reject (REJ), and the layout of that message. */
public enum CmRej {
    NO_RESOURCES(3, "The listener holds as many callers as it can."),
    TIMEOUT(4, "The peer gave up waiting."),
    INVALID_COMM_ID(6, "The peer knows of no such connection."),
    INVALID_SERVICE_ID(8, "Nothing listens there."),
    INVALID_TRANSPORT_TYPE(9, "The request was not for a reliable connection."),
    STALE_CONN(10, "The peer took the request for one of an earlier connection."),
    INVALID_GID(12, "The request's addresses were not those of its packet, as happens behind NAT."),
    INVALID_MTU(26, "The path MTU was not one that the listener can use."),
    CONSUMER_DEFINED(28, "The listener rejected it.");

    public static final int PRIVATE_BYTES = 148;

    private static final int OF_REQUEST = 0;
    private static final int OF_REPLY = 1;
    private static final int OF_NEITHER = 2;

    public final String fact;
    public final int code;

    CmRej(int code, String fact) {
        this.code = code;
        this.fact = fact;
    }

    public boolean isIn(Mad rejection) {
        return reason(rejection) == code;
    }

    public static int reason(Mad rejection) {
        return rejection.body.getChar(10);
    }

    public static String describe(Mad rejection) {
        String fact = Stream.of(values())
                .filter(reason -> reason.isIn(rejection))
                .map(reason -> reason.fact)
                .findFirst()
                .orElse("The peer refused it.");
        return fact + " The reason given was " + reason(rejection) + ".";
    }

    public static byte[] privateData(Mad rejection) {
        return rejection.slice(84, PRIVATE_BYTES);
    }

    /** Rejects a request or a reply. */
    public Mad reject(Mad message, int ownId, byte[] privateData) {
        return reject(code, message, ownId, privateData);
    }

    public static Mad reject(int code, Mad message, int ownId, byte[] privateData) {
        int what = message.attribute() == CmMessage.REQ ? OF_REQUEST : OF_REPLY;
        Mad mad = CmMessage.message(CmMessage.REJ, message.transaction(), ownId, CmMessage.senderId(message));
        mad.body.put(8, (byte) (what << 6)).putChar(10, (char) code).put(84, privateData);
        return mad;
    }

    /** A REJ that withdraws a REQ. The passive side finds the REQ by the sender's GUID and communication ID. */
    public static Mad withdraw(Mad request, long guid) {
        Mad mad = CmMessage.message(CmMessage.REJ, request.transaction(), CmMessage.senderId(request), 0);
        mad.body
                .put(8, (byte) (OF_NEITHER << 6))
                .put(9, (byte) (Long.BYTES << 1))
                .putChar(10, (char) TIMEOUT.code)
                .putLong(12, guid);
        return mad;
    }
}
