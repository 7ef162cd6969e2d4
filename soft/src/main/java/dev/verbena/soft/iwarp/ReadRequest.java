package dev.verbena.soft.iwarp;

import java.nio.ByteBuffer;

/** A reusable RDMA Read Request (RFC 5040 §4.4), and how much of it has been answered. */
final class ReadRequest {
    int sequence;
    int sinkStag;
    long sinkOffset;
    long size;
    int sourceStag;
    long sourceOffset;
    long answered;

    /** For one of our own, its number in the send queue. */
    long number;

    void read(ByteBuffer bytes, int at) {
        sequence = Fpdu.sequence(bytes, at);
        sinkStag = bytes.getInt(at + 20);
        sinkOffset = bytes.getLong(at + 24);
        size = Integer.toUnsignedLong(bytes.getInt(at + 32));
        sourceStag = bytes.getInt(at + 36);
        sourceOffset = bytes.getLong(at + 40);
    }

    void write(ByteBuffer bytes, int at) {
        Fpdu.putUntagged(
                bytes, at, Fpdu.READ_REQUEST, true, 0, sequence, 0, Fpdu.READ_REQUEST_HEADER - Fpdu.UNTAGGED_HEADER);
        bytes.putInt(at + 20, sinkStag).putLong(at + 24, sinkOffset).putInt(at + 32, (int) size);
        bytes.putInt(at + 36, sourceStag).putLong(at + 40, sourceOffset);
    }

    byte[] toBytes() {
        byte[] bytes = new byte[Fpdu.READ_REQUEST_HEADER];
        write(ByteBuffer.wrap(bytes), 0);
        return bytes;
    }
}
