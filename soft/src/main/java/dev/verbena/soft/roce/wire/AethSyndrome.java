package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.support.InfinibandCodes;

/** The syndrome of the ACK extended transport header (AETH): an ACK, an RNR NAK or another NAK. */
public final class AethSyndrome {
    /** With the credit count that means none are kept. */
    public static final int ACK = 0x1F;

    /** With the code of a delay in the low five bits. */
    public static final int RNR_NAK = 0x20;

    public static final int SEQUENCE_ERROR = 0x60;
    public static final int INVALID_REQUEST = 0x61;
    public static final int ACCESS_ERROR = 0x62;
    public static final int OPERATION_ERROR = 0x63;

    private static final int KIND = 0x60;

    private AethSyndrome() {}

    public static boolean isAck(int syndrome) {
        return (syndrome & KIND) == 0;
    }

    public static boolean isRnrNak(int syndrome) {
        return (syndrome & KIND) == RNR_NAK;
    }

    public static long delayNanos(int syndrome) {
        return InfinibandCodes.notReadyNanos(syndrome & 0x1F);
    }
}
