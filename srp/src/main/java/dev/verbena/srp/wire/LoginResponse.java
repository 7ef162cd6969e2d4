package dev.verbena.srp.wire;

import java.nio.ByteBuffer;

/** SRP_LOGIN_RSP, in an acceptance's private data. */
public record LoginResponse(
        long tag, int credits, long maxRequestBytes, long maxResponseBytes, int formats, int flags) {
    public static final int CLOSED_OTHER_CHANNELS = 0x01;
    public static final int KEPT_OTHER_CHANNELS = 0x02;
    public static final int TAKES_IMMEDIATE = 0x80;

    private static final int BYTES = 52;

    public static LoginResponse decode(byte[] data) throws SrpProtocolException {
        SrpProtocolException.checkLength("Its answer", data.length, BYTES);
        if (Byte.toUnsignedInt(data[0]) != Iu.LOGIN_RESPONSE) {
            throw new SrpProtocolException("Its answer is no SRP login response.");
        }
        ByteBuffer bytes = ByteBuffer.wrap(data);
        return new LoginResponse(
                bytes.getLong(8),
                bytes.getInt(4),
                Integer.toUnsignedLong(bytes.getInt(16)),
                Integer.toUnsignedLong(bytes.getInt(20)),
                bytes.getChar(24),
                Byte.toUnsignedInt(data[26]));
    }

    public byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .put(0, (byte) Iu.LOGIN_RESPONSE)
                .putInt(4, credits)
                .putLong(8, tag)
                .putInt(16, (int) maxRequestBytes)
                .putInt(20, (int) maxResponseBytes)
                .putChar(24, (char) formats)
                .put(26, (byte) flags)
                .array();
    }

    public boolean takesImmediate() {
        return (flags & TAKES_IMMEDIATE) != 0;
    }
}
