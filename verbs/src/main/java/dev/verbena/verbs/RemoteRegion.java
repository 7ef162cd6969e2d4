package dev.verbena.verbs;

import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.Failures;
import java.nio.ByteBuffer;

/**
 * A peer's memory, as an RDMA Read or Write addresses it.
 *
 * @param address its first address, as the peer's device sees it
 * @param key the peer's remote key, which iWARP calls an STag
 * @param length its size in bytes
 */
public record RemoteRegion(long address, int key, long length) {
    /** The size of the encoded form. */
    public static final int BYTES = 20;

    public RemoteRegion {
        Checks.between("length", length, 0, Long.MAX_VALUE);
    }

    /**
     * Reads what {@link #encode} wrote. Further bytes are ignored, since some transports pad private data.
     *
     * @throws IllegalArgumentException if there are too few bytes, or the length in them is negative
     */
    public static RemoteRegion decode(byte[] encoded) {
        if (encoded.length < BYTES) {
            throw new IllegalArgumentException(
                    "encoded has " + Failures.bytes(encoded.length) + ", but a remote region takes " + BYTES);
        }
        ByteBuffer bytes = ByteBuffer.wrap(encoded);
        return new RemoteRegion(bytes.getLong(), bytes.getInt(), bytes.getLong());
    }

    /** The address in 8 bytes, the key in 4 and the length in 8, all big-endian. */
    public byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putLong(address)
                .putInt(key)
                .putLong(length)
                .array();
    }

    public RemoteRegion slice(long offset, long length) {
        Checks.range("The remote region", offset, length, this.length);
        return new RemoteRegion(address + offset, key, length);
    }

    @Override
    public String toString() {
        return Failures.range(length, address, key);
    }
}
