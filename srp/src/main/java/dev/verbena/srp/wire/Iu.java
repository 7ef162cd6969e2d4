package dev.verbena.srp.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** What all of SRP's information units share: an opcode, a tag, and big-endian fields. */
public final class Iu {
    public static final int LOGIN_REQUEST = 0x00;
    public static final int TASK_MANAGEMENT = 0x01;
    public static final int COMMAND = 0x02;
    public static final int INITIATOR_LOGOUT = 0x03;
    public static final int CREDIT_RESPONSE = 0x41;
    public static final int EVENT_RESPONSE = 0x42;
    public static final int TARGET_LOGOUT = 0x80;
    public static final int CREDIT_REQUEST = 0x81;
    public static final int EVENT_REQUEST = 0x82;
    public static final int LOGIN_RESPONSE = 0xC0;
    public static final int RESPONSE = 0xC1;
    public static final int LOGIN_REJECT = 0xC2;

    /** The length of the shortest IU, which has an opcode and a tag. */
    public static final int HEADER_BYTES = 16;

    static final ValueLayout.OfInt INT = JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    static final ValueLayout.OfLong LONG = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

    private static final int TAG = 8;
    private static final int LUN = 20;

    private Iu() {}

    public static int opcode(MemorySegment iu) {
        return byteAt(iu, 0);
    }

    public static long tag(MemorySegment iu) {
        return iu.get(LONG, TAG);
    }

    /** The LUN of a command or a task management request. */
    public static long lun(MemorySegment iu) {
        return iu.get(LONG, LUN);
    }

    /** Starts an IU of a whole number of 4-byte words, with every other field zero. */
    public static void begin(MemorySegment iu, int opcode, long tag, int length) {
        for (int at = 0; at < length; at += Integer.BYTES) {
            iu.set(INT, at, 0);
        }
        iu.set(JAVA_BYTE, 0, (byte) opcode);
        iu.set(LONG, TAG, tag);
    }

    static void setLun(MemorySegment iu, long lun) {
        iu.set(LONG, LUN, lun);
    }

    static int byteAt(MemorySegment iu, long offset) {
        return Byte.toUnsignedInt(iu.get(JAVA_BYTE, offset));
    }

    static long unsignedAt(MemorySegment iu, long offset) {
        return Integer.toUnsignedLong(iu.get(INT, offset));
    }
}
