package dev.verbena.examples.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * One entry of the table, and also the message of a put: a checksum, two lengths, the key, the value and zeros.
 *
 * <p>A Read of memory that is being rewritten may return any mix of old and new bytes, in no set order. A version
 * number at each end would miss some mixes. A checksum of the whole slot misses about one in four billion.
 */
record Slot(String key, String value) {
    static final int MAX_KEY_BYTES = 64;
    static final int MAX_VALUE_BYTES = 440;
    private static final int HEADER_BYTES = Integer.BYTES + 2 * Short.BYTES;
    static final int BYTES = HEADER_BYTES + MAX_KEY_BYTES + MAX_VALUE_BYTES;
    static final Slot FREE = new Slot("", "");

    /** The offset that linear probing tries for a key at each step. The server and its clients must agree on this. */
    static long offset(String key, int step, long tableBytes) {
        return Math.floorMod((long) key.hashCode() + step, tableBytes / BYTES) * BYTES;
    }

    /** Returns nothing for bytes that are torn or malformed. */
    static Optional<Slot> decode(byte[] bytes) {
        var buffer = ByteBuffer.wrap(bytes);
        if (bytes.length != BYTES || buffer.getInt() != checksum(bytes)) {
            return Optional.empty();
        }
        int keyBytes = Short.toUnsignedInt(buffer.getShort());
        int valueBytes = Short.toUnsignedInt(buffer.getShort());
        if (keyBytes > MAX_KEY_BYTES || valueBytes > MAX_VALUE_BYTES) {
            return Optional.empty();
        }
        return Optional.of(new Slot(
                new String(bytes, HEADER_BYTES, keyBytes, UTF_8),
                new String(bytes, HEADER_BYTES + keyBytes, valueBytes, UTF_8)));
    }

    static int checksum(byte[] bytes) {
        var crc = new CRC32C();
        crc.update(bytes, Integer.BYTES, BYTES - Integer.BYTES);
        return (int) crc.getValue();
    }

    byte[] encode() {
        byte[] keyBytes = key.getBytes(UTF_8);
        byte[] valueBytes = value.getBytes(UTF_8);
        var buffer = ByteBuffer.allocate(BYTES).position(Integer.BYTES);
        buffer.putShort((short) keyBytes.length).putShort((short) valueBytes.length);
        buffer.put(keyBytes).put(valueBytes);
        return buffer.putInt(0, checksum(buffer.array())).array();
    }

    boolean isFree() {
        return key.isEmpty();
    }

    boolean isWithinLimits() {
        return !isFree() && fits(key, MAX_KEY_BYTES) && fits(value, MAX_VALUE_BYTES);
    }

    private static boolean fits(String text, int maxBytes) {
        // Half a surrogate pair would be stored as '?', which is another key.
        return UTF_8.newEncoder().canEncode(text) && text.getBytes(UTF_8).length <= maxBytes;
    }
}
