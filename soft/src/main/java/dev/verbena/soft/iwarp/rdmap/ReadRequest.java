package dev.verbena.soft.iwarp.rdmap;

import dev.verbena.soft.iwarp.ddp.Fpdu;
import java.nio.ByteBuffer;

/** A reusable RDMA Read Request (RFC 5040 §4.4), and how much of it has been answered. */
final class ReadRequest {
    private int msn;
    private int sinkStag;
    private long sinkOffset;
    private long size;
    private int sourceStag;
    private long sourceOffset;
    private long answered;

    /** For one of our own, its number in the send queue. */
    private long number;

    /** Becomes a new request of this end's, with no sink yet. */
    void set(long number, int msn, long size, int sourceStag, long sourceOffset) {
        this.number = number;
        this.msn = msn;
        this.size = size;
        this.sourceStag = sourceStag;
        this.sourceOffset = sourceOffset;
        answered = 0;
        setSink(Fpdu.ANY_STAG, 0);
    }

    void setSink(int stag, long offset) {
        sinkStag = stag;
        sinkOffset = offset;
    }

    /** Counts bytes of the response that have been sent or placed. */
    void advance(int bytes) {
        answered += bytes;
    }

    /** Becomes the request in a received segment. */
    void read(ByteBuffer bytes, int at) {
        answered = 0;
        msn = Fpdu.msn(bytes, at);
        sinkStag = bytes.getInt(at + 20);
        sinkOffset = bytes.getLong(at + 24);
        size = Integer.toUnsignedLong(bytes.getInt(at + 32));
        sourceStag = bytes.getInt(at + 36);
        sourceOffset = bytes.getLong(at + 40);
    }

    void write(ByteBuffer bytes, int at) {
        Fpdu.putUntagged(
                bytes, at, Fpdu.READ_REQUEST, true, 0, msn, 0, Fpdu.READ_REQUEST_HEADER - Fpdu.UNTAGGED_HEADER);
        bytes.putInt(at + 20, sinkStag).putLong(at + 24, sinkOffset).putInt(at + 32, (int) size);
        bytes.putInt(at + 36, sourceStag).putLong(at + 40, sourceOffset);
    }

    byte[] toBytes() {
        byte[] bytes = new byte[Fpdu.READ_REQUEST_HEADER];
        write(ByteBuffer.wrap(bytes), 0);
        return bytes;
    }

    int sinkStag() {
        return sinkStag;
    }

    long sinkOffset() {
        return sinkOffset;
    }

    long size() {
        return size;
    }

    int sourceStag() {
        return sourceStag;
    }

    long sourceOffset() {
        return sourceOffset;
    }

    long answered() {
        return answered;
    }

    long number() {
        return number;
    }
}
