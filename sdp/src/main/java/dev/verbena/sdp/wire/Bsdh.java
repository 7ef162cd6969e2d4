package dev.verbena.sdp.wire;

import java.nio.ByteBuffer;

/** The Base Sockets Direct Header (BSDH), which starts every message, and the extended headers that follow it. */
public final class Bsdh {
    public static final int BYTES = 16;

    private static final int BUFFERS = 2;
    private static final int LENGTH = 4;
    private static final int SEQUENCE = 8;
    private static final int ACKNOWLEDGED = 12;
    private static final int COUNT = BYTES;
    private static final int KEY = BYTES + 4;
    private static final int ADDRESS_AT = BYTES + 8;

    private Bsdh() {}

    /** Validates a received message of this length. After that, no getter for its type can read past its end. */
    public static MessageType check(ByteBuffer bytes, int at, int length) throws SdpViolation {
        if (length < BYTES) {
            throw new SdpViolation("It sent a message of " + length + " bytes, which is shorter than a header.");
        }
        MessageType type = MessageType.of(bytes.get(at));
        int stated = bytes.getInt(at + LENGTH);
        if (stated != length) {
            throw new SdpViolation("It sent a " + type + " of " + length + " bytes whose header gives a length of "
                    + Integer.toUnsignedString(stated) + ".");
        }
        if (length < type.headerBytes()) {
            throw new SdpViolation(
                    "It sent a " + type + " of " + length + " bytes, but its headers take " + type.headerBytes() + ".");
        }
        return type;
    }

    public static void put(
            ByteBuffer bytes, int at, MessageType type, int buffers, int length, int sequence, int acknowledged) {
        bytes.put(at, type.id())
                .put(at + 1, (byte) 0)
                .putShort(at + BUFFERS, (short) buffers)
                .putInt(at + LENGTH, length)
                .putInt(at + SEQUENCE, sequence)
                .putInt(at + ACKNOWLEDGED, acknowledged);
    }

    /** The receives that the sender has posted: Bufs. */
    public static int buffers(ByteBuffer bytes, int at) {
        return Short.toUnsignedInt(bytes.getShort(at + BUFFERS));
    }

    /** MSeq. */
    public static int sequence(ByteBuffer bytes, int at) {
        return bytes.getInt(at + SEQUENCE);
    }

    /** MSeqAck. */
    public static int acknowledged(ByteBuffer bytes, int at) {
        return bytes.getInt(at + ACKNOWLEDGED);
    }

    /** The length in a SrcAvail, an RdmaRdCompl or a ChRcvBufAck. */
    public static long count(ByteBuffer bytes, int at) {
        return Integer.toUnsignedLong(bytes.getInt(at + COUNT));
    }

    public static void putCount(ByteBuffer bytes, int at, long count) {
        bytes.putInt(at + COUNT, (int) count);
    }

    /** The R_Key in a SrcAvail. */
    public static int key(ByteBuffer bytes, int at) {
        return bytes.getInt(at + KEY);
    }

    /** The address in a SrcAvail. The range that it advertises includes the payload of the message itself. */
    public static long address(ByteBuffer bytes, int at) {
        return bytes.getLong(at + ADDRESS_AT);
    }

    public static void putSrcAvail(ByteBuffer bytes, int at, long count, int key, long address) {
        putCount(bytes, at, count);
        bytes.putInt(at + KEY, key).putLong(at + ADDRESS_AT, address);
    }
}
