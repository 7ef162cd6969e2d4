package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.ManagementDatagram;
import java.nio.ByteBuffer;

/** A management datagram: a header of 24 bytes and a body of 232, from queue pair 1 to queue pair 1. */
public final class Mad {
    public static final int QUEUE_PAIR = 1;
    public static final int RESPONSE = 0x80;

    private static final int BYTES = 256;
    private static final int HEADER_BYTES = 24;
    private static final int QUEUE_KEY = 0x8001_0000;
    private static final int BASE_VERSION = 1;

    private final ByteBuffer bytes = ByteBuffer.allocate(BYTES);

    /** What follows the header. Every class counts its offsets from here. */
    final ByteBuffer body = bytes.slice(HEADER_BYTES, BYTES - HEADER_BYTES);

    private Mad() {}

    public static Mad of(ManagementDatagram datagram, long transaction) {
        Mad mad = new Mad();
        mad.bytes
                .put(0, (byte) BASE_VERSION)
                .put(1, (byte) datagram.managementClass())
                .put(2, (byte) datagram.classVersion())
                .put(3, (byte) datagram.method())
                .putChar(4, (char) datagram.status())
                .putLong(8, transaction)
                .putChar(16, (char) datagram.attribute())
                .putInt(20, datagram.modifier());
        mad.body.put(0, datagram.data());
        return mad;
    }

    /** Whether a well-formed packet holds one. */
    public static boolean isIn(RocePacket packet) {
        return packet.queuePair() == QUEUE_PAIR
                && packet.opcode() == BthOpcode.DATAGRAM_SEND
                && packet.queueKey() == QUEUE_KEY
                && packet.payloadBytes() == BYTES
                && packet.bytes.get(packet.payloadAt()) == BASE_VERSION;
    }

    public static Mad copyOf(RocePacket packet) {
        Mad mad = new Mad();
        mad.bytes.put(0, packet.bytes, packet.payloadAt(), BYTES);
        return mad;
    }

    public void copyInto(RocePacket packet, int psn) {
        packet.begin(BthOpcode.DATAGRAM_SEND, QUEUE_PAIR, psn, BYTES).setDeth(QUEUE_KEY, QUEUE_PAIR);
        packet.bytes.put(packet.payloadAt(), bytes, 0, BYTES);
    }

    public ManagementDatagram toDatagram() {
        return ManagementDatagram.of(managementClass(), classVersion(), method(), attribute())
                .withStatus(bytes.getChar(4))
                .withModifier(bytes.getInt(20))
                .withData(slice(0, body.capacity()));
    }

    public int managementClass() {
        return bytes.get(1) & 0xFF;
    }

    public int classVersion() {
        return bytes.get(2) & 0xFF;
    }

    public int method() {
        return bytes.get(3) & 0xFF;
    }

    public long transaction() {
        return bytes.getLong(8);
    }

    public int attribute() {
        return bytes.getChar(16);
    }

    int byteAt(int offset) {
        return body.get(offset) & 0xFF;
    }

    /** A queue pair or sequence number. */
    int threeBytesAt(int offset) {
        return body.getInt(offset) >>> 8;
    }

    byte[] slice(int offset, int length) {
        byte[] slice = new byte[length];
        body.get(offset, slice);
        return slice;
    }
}
