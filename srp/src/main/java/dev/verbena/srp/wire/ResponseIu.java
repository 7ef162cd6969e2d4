package dev.verbena.srp.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** SRP_RSP: a command's status, residuals and sense data, or the outcome of task management. */
public final class ResponseIu {
    public static final int BYTES = 36;
    public static final int MAX_SENSE_BYTES = 252;
    public static final int MAX_BYTES = BYTES + MAX_SENSE_BYTES;

    private static final int CREDITS = 4;
    private static final int FLAGS = 18;
    private static final int STATUS = 19;
    private static final int OUT_RESIDUAL = 20;
    private static final int IN_RESIDUAL = 24;
    private static final int SENSE_LENGTH = 28;
    private static final int DATA_LENGTH = 32;
    private static final int CODE_BYTES = 4;

    private static final int HAS_DATA = 0x01;
    private static final int HAS_SENSE = 0x02;
    private static final int OUT_OVER = 0x04;
    private static final int OUT_UNDER = 0x08;
    private static final int IN_OVER = 0x10;
    private static final int IN_UNDER = 0x20;

    private ResponseIu() {}

    /** Writes a command's response and returns its length. A residual is what was offered less what was wanted. */
    public static int write(MemorySegment iu, long tag, int status, long outResidual, long inResidual) {
        Iu.begin(iu, Iu.RESPONSE, tag, BYTES);
        iu.set(JAVA_BYTE, STATUS, (byte) status);
        setResidual(iu, OUT_RESIDUAL, outResidual, outResidual < 0 ? OUT_OVER : OUT_UNDER);
        setResidual(iu, IN_RESIDUAL, inResidual, inResidual < 0 ? IN_OVER : IN_UNDER);
        return BYTES;
    }

    private static void setResidual(MemorySegment iu, int at, long residual, int flag) {
        if (residual != 0) {
            iu.set(Iu.INT, at, (int) Math.min(Math.abs(residual), 0xFFFF_FFFFL));
            raise(iu, flag);
        }
    }

    /** Adds sense data, and returns the response's new length. */
    public static int addSense(MemorySegment iu, byte[] sense, int length) {
        raise(iu, HAS_SENSE);
        iu.set(Iu.INT, SENSE_LENGTH, length);
        MemorySegment.copy(sense, 0, iu, JAVA_BYTE, BYTES, length);
        return BYTES + length;
    }

    /** Writes the response to task management, and returns its length. */
    public static int writeCode(MemorySegment iu, long tag, int code) {
        Iu.begin(iu, Iu.RESPONSE, tag, BYTES);
        raise(iu, HAS_DATA);
        iu.set(Iu.INT, DATA_LENGTH, CODE_BYTES);
        iu.set(Iu.INT, BYTES, code);
        return BYTES + CODE_BYTES;
    }

    public static void setCredits(MemorySegment iu, int credits) {
        iu.set(Iu.INT, CREDITS, credits);
    }

    private static void raise(MemorySegment iu, int flag) {
        iu.set(JAVA_BYTE, FLAGS, (byte) (Iu.byteAt(iu, FLAGS) | flag));
    }

    /** After this check, no getter can fail. */
    public static void check(MemorySegment iu, int length) throws SrpProtocolException {
        SrpProtocolException.checkLength("A response", length, BYTES);
        SrpProtocolException.checkLength(
                "A response with sense or response data", length, BYTES + dataLength(iu) + senseLength(iu));
    }

    /** The REQUEST LIMIT DELTA. SRP_CRED_REQ and SRP_AER_REQ have it at the same offset. */
    public static int credits(MemorySegment iu) {
        return iu.get(Iu.INT, CREDITS);
    }

    public static int status(MemorySegment iu) {
        return Iu.byteAt(iu, STATUS);
    }

    /** The residual count: positive for an underflow, and negative for an overflow. */
    public static long residual(MemorySegment iu, boolean out) {
        long count = Iu.unsignedAt(iu, out ? OUT_RESIDUAL : IN_RESIDUAL);
        return has(iu, out ? OUT_UNDER : IN_UNDER) ? count : has(iu, out ? OUT_OVER : IN_OVER) ? -count : 0;
    }

    /** The response code, which is {@link TaskManagementIu#DONE} if there is none. */
    public static int code(MemorySegment iu) {
        return dataLength(iu) >= CODE_BYTES ? Iu.byteAt(iu, BYTES + CODE_BYTES - 1) : TaskManagementIu.DONE;
    }

    public static boolean hasSense(MemorySegment iu) {
        return senseLength(iu) > 0;
    }

    public static byte[] sense(MemorySegment iu) {
        return iu.asSlice(BYTES + dataLength(iu), senseLength(iu)).toArray(JAVA_BYTE);
    }

    private static long dataLength(MemorySegment iu) {
        return has(iu, HAS_DATA) ? Iu.unsignedAt(iu, DATA_LENGTH) : 0;
    }

    private static long senseLength(MemorySegment iu) {
        return has(iu, HAS_SENSE) ? Iu.unsignedAt(iu, SENSE_LENGTH) : 0;
    }

    private static boolean has(MemorySegment iu, int flag) {
        return (Iu.byteAt(iu, FLAGS) & flag) != 0;
    }
}
