package dev.verbena.soft.iwarp.ddp;

import java.nio.ByteBuffer;

/**
 * The layout of a frame: MPA's length (RFC 5044 §4.1), a DDP header with RDMAP's fields (RFC 5041 §4, RFC 5040 §4),
 * the payload, padding to a multiple of 4, and the CRC. Accessors take the offset of the length field.
 */
public final class Fpdu {
    public static final int LENGTH_BYTES = 2;
    public static final int CRC_BYTES = 4;

    // The headers, each with the length field.
    public static final int TAGGED_HEADER = 16;
    public static final int UNTAGGED_HEADER = 20;
    public static final int READ_REQUEST_HEADER = 48;

    /** The longest ULPDU that may be sent (RFC 5044 §3). Any that the length field can say is accepted. */
    public static final int MAX_SENT_ULPDU = 64_768;

    static final int MAX_FRAME = 65_544;

    public static final int WRITE = 0;
    public static final int READ_REQUEST = 1;
    public static final int READ_RESPONSE = 2;
    public static final int SEND = 3;
    static final int SEND_INVALIDATE = 4;
    static final int SEND_SOLICITED = 5;
    static final int SEND_SOLICITED_INVALIDATE = 6;
    public static final int TERMINATE = 7;

    static final int SEND_QUEUE = 0;
    static final int READ_QUEUE = 1;
    static final int TERMINATE_QUEUE = 2;

    public static final int VERSION = 1;

    /** For transfers of no bytes. Nobody checks it, but some adapters refuse 0. */
    public static final int ANY_STAG = 1;

    private static final int TAGGED = 0x80;
    private static final int LAST = 0x40;

    private Fpdu() {}

    /** The length field and the ULPDU. */
    public static int contentBytes(ByteBuffer bytes, int at) {
        return LENGTH_BYTES + bytes.getChar(at);
    }

    static int frameBytes(int contentBytes) {
        return ((contentBytes + 3) & ~3) + CRC_BYTES;
    }

    public static boolean isTagged(ByteBuffer bytes, int at) {
        return (bytes.get(at + 2) & TAGGED) != 0;
    }

    public static boolean isLast(ByteBuffer bytes, int at) {
        return (bytes.get(at + 2) & LAST) != 0;
    }

    public static int ddpVersion(ByteBuffer bytes, int at) {
        return bytes.get(at + 2) & 3;
    }

    public static int rdmapVersion(ByteBuffer bytes, int at) {
        return (bytes.get(at + 3) >> 6) & 3;
    }

    public static int opcode(ByteBuffer bytes, int at) {
        return bytes.get(at + 3) & 0xF;
    }

    public static int headerBytes(ByteBuffer bytes, int at) {
        return isTagged(bytes, at) ? TAGGED_HEADER : UNTAGGED_HEADER;
    }

    /** The key that a tagged frame is for, or that a Send invalidates. */
    public static int stag(ByteBuffer bytes, int at) {
        return bytes.getInt(at + 4);
    }

    public static long taggedOffset(ByteBuffer bytes, int at) {
        return bytes.getLong(at + 8);
    }

    public static int queue(ByteBuffer bytes, int at) {
        return bytes.getInt(at + 8);
    }

    public static int msn(ByteBuffer bytes, int at) {
        return bytes.getInt(at + 12);
    }

    public static long messageOffset(ByteBuffer bytes, int at) {
        return Integer.toUnsignedLong(bytes.getInt(at + 16));
    }

    public static boolean isSend(int opcode) {
        return opcode >= SEND && opcode <= SEND_SOLICITED_INVALIDATE;
    }

    /** Whether a segment's payload goes to registered memory. Any other must be whole before it is processed. */
    public static boolean isPlaced(int opcode) {
        return opcode == WRITE || opcode == READ_RESPONSE || isSend(opcode);
    }

    public static int sendOpcode(boolean solicited, boolean invalidates) {
        return SEND + (solicited ? 2 : 0) + (invalidates ? 1 : 0);
    }

    public static boolean isSolicited(int opcode) {
        return opcode == SEND_SOLICITED || opcode == SEND_SOLICITED_INVALIDATE;
    }

    public static boolean invalidates(int opcode) {
        return opcode == SEND_INVALIDATE || opcode == SEND_SOLICITED_INVALIDATE;
    }

    public static void putTagged(
            ByteBuffer bytes, int at, int opcode, boolean last, int stag, long offset, int payload) {
        putControl(bytes, at, TAGGED_HEADER + payload, TAGGED | (last ? LAST : 0), opcode);
        bytes.putInt(at + 4, stag).putLong(at + 8, offset);
    }

    public static void putUntagged(
            ByteBuffer bytes, int at, int opcode, boolean last, int stag, int msn, long offset, int payload) {
        putControl(bytes, at, UNTAGGED_HEADER + payload, last ? LAST : 0, opcode);
        bytes.putInt(at + 4, stag).putInt(at + 8, queueOf(opcode)).putInt(at + 12, msn);
        bytes.putInt(at + 16, (int) offset);
    }

    /** The queue that an untagged opcode belongs on (RFC 5040 §4.1, figure 4). */
    public static int queueOf(int opcode) {
        return isSend(opcode) ? SEND_QUEUE : opcode == READ_REQUEST ? READ_QUEUE : TERMINATE_QUEUE;
    }

    private static void putControl(ByteBuffer bytes, int at, int contentBytes, int ddpFlags, int opcode) {
        bytes.putInt(at, (contentBytes - LENGTH_BYTES) << 16 | (ddpFlags | VERSION) << 8 | VERSION << 6 | opcode);
    }

    /** Unlike every other field, the CRC goes low byte first. */
    static int crc(ByteBuffer bytes, int at) {
        return Integer.reverseBytes(bytes.getInt(at));
    }

    static void putCrc(ByteBuffer bytes, int at, int crc) {
        bytes.putInt(at, Integer.reverseBytes(crc));
    }
}
