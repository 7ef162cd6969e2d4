package dev.verbena.soft.roce;

import java.util.stream.Stream;

/** The reasons that a rejection (REJ) gives, and that message itself. */
enum Reason {
    NO_RESOURCES(3, "The listener holds as many callers as it can."),
    TIMEOUT(4, "The peer gave up waiting."),
    UNKNOWN_ID(6, "The peer knows of no such connection."),
    NO_LISTENER(8, "Nothing listens there."),
    TRANSPORT(9, "The request was not for a reliable connection."),
    STALE(10, "The peer took the request for one of an earlier connection."),
    GID(12, "The request's addresses were not those of its packet, as happens behind NAT."),
    MTU(26, "The path MTU was not one that the listener can use."),
    PROGRAM(28, "The listener rejected it.");

    static final int PRIVATE_BYTES = 148;

    private static final int OF_REQUEST = 0;
    private static final int OF_REPLY = 1;
    private static final int OF_NEITHER = 2;

    final String fact;
    private final int code;

    Reason(int code, String fact) {
        this.code = code;
        this.fact = fact;
    }

    boolean isIn(Mad rejection) {
        return rejection.body.getChar(10) == code;
    }

    static String describe(Mad rejection) {
        String fact = Stream.of(values())
                .filter(reason -> reason.isIn(rejection))
                .map(reason -> reason.fact)
                .findFirst()
                .orElse("The peer refused it.");
        return fact + " The reason given was " + (int) rejection.body.getChar(10) + ".";
    }

    static byte[] privateData(Mad rejection) {
        return rejection.slice(84, PRIVATE_BYTES);
    }

    /** Rejects a request or a reply. */
    Mad reject(Mad message, int ownId, byte[] privateData) {
        int what = message.attribute() == Cm.REQ ? OF_REQUEST : OF_REPLY;
        Mad mad = Cm.message(Cm.REJ, message.transaction(), ownId, Cm.senderId(message));
        mad.body.put(8, (byte) (what << 6)).putChar(10, (char) code).put(84, privateData);
        return mad;
    }

    /** Takes back a request. Its receiver finds it by the caller's GUID and ID. */
    static Mad withdraw(Mad request, long guid) {
        Mad mad = Cm.message(Cm.REJ, request.transaction(), Cm.senderId(request), 0);
        mad.body
                .put(8, (byte) (OF_NEITHER << 6))
                .put(9, (byte) (Long.BYTES << 1))
                .putChar(10, (char) TIMEOUT.code)
                .putLong(12, guid);
        return mad;
    }
}
