package dev.verbena.soft.iwarp.mpa;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An MPA request or reply (RFC 5044 §7.1).
 *
 * @param enhancement the word that revision 2 puts ahead of the private data
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record MpaFrame(
        boolean reply,
        boolean markers,
        boolean crc,
        boolean reject,
        int revision,
        @Nullable Enhancement enhancement,
        byte[] privateData) {
    static final int KEY_BYTES = 16;
    static final int HEADER_BYTES = 20;
    static final int MAX_PRIVATE_BYTES = 512;

    /** Linux's siw and cxgb4 take 256 bytes, and siw counts them in 8 bits with the enhancement's 4. */
    public static final int MAX_SENT_PRIVATE_BYTES = 251;

    private static final int MARKERS = 0x80;
    private static final int CRC = 0x40;
    private static final int REJECT = 0x20;
    private static final int ENHANCED = 0x10;

    /** The sender's IRD and ORD, and the RTR messages that it supports (RFC 6581 §9). */
    record Enhancement(int inboundReadDepth, int outboundReadDepth, boolean peerToPeer, Set<RtrType> rtr) {
        /** In place of a depth: the programs agree on it themselves. */
        static final int NOT_NEGOTIATED = 0x3FFF;

        private static final int PEER_TO_PEER = 0x8000_0000;

        static Enhancement decode(int word) {
            Set<RtrType> rtr = EnumSet.allOf(RtrType.class);
            rtr.removeIf(kind -> (word & kind.flag) == 0);
            return new Enhancement(
                    (word >> 16) & NOT_NEGOTIATED, word & NOT_NEGOTIATED, (word & PEER_TO_PEER) != 0, rtr);
        }

        int encode() {
            int word = (peerToPeer ? PEER_TO_PEER : 0) | inboundReadDepth << 16 | outboundReadDepth;
            for (RtrType kind : rtr) {
                word |= kind.flag;
            }
            return word;
        }
    }

    static byte[] key(boolean reply) {
        return (reply ? "MPA ID Rep Frame" : "MPA ID Req Frame").getBytes(StandardCharsets.US_ASCII);
    }

    static int privateBytes(ByteBuffer header) {
        return header.getChar(18);
    }

    /** The flag is reserved, and so ignored, before revision 2. */
    static boolean isEnhanced(ByteBuffer header) {
        return header.get(17) == 2 && (header.get(16) & ENHANCED) != 0;
    }

    /** Reads a whole frame whose key and lengths have been checked. */
    static MpaFrame decode(boolean reply, ByteBuffer frame) {
        int flags = frame.get(16);
        // A rejection may leave the enhancement out.
        boolean enhanced = isEnhanced(frame) && privateBytes(frame) >= Integer.BYTES;
        int skipped = enhanced ? Integer.BYTES : 0;
        byte[] privateData = new byte[privateBytes(frame) - skipped];
        frame.get(HEADER_BYTES + skipped, privateData);
        return new MpaFrame(
                reply,
                (flags & MARKERS) != 0,
                (flags & CRC) != 0,
                reply && (flags & REJECT) != 0,
                Byte.toUnsignedInt(frame.get(17)),
                enhanced ? Enhancement.decode(frame.getInt(HEADER_BYTES)) : null,
                privateData);
    }

    public ByteBuffer encode() {
        int length = privateData.length + (enhancement == null ? 0 : Integer.BYTES);
        int flags = (markers ? MARKERS : 0) | (crc ? CRC : 0) | (reject ? REJECT : 0);
        ByteBuffer frame = ByteBuffer.allocate(HEADER_BYTES + length).put(key(reply));
        frame.put((byte) (flags | (enhancement == null ? 0 : ENHANCED)))
                .put((byte) revision)
                .putChar((char) length);
        if (enhancement != null) {
            frame.putInt(enhancement.encode());
        }
        return frame.put(privateData).flip();
    }
}
