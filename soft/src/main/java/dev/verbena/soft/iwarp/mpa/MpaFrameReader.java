package dev.verbena.soft.iwarp.mpa;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.support.Failures;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Collects an MPA request or reply, and never asks for a byte beyond it. */
public final class MpaFrameReader {
    private final boolean reply;
    private final String summary;
    private final ByteBuffer frame = ByteBuffer.allocate(MpaFrame.HEADER_BYTES + MpaFrame.MAX_PRIVATE_BYTES)
            .limit(MpaFrame.HEADER_BYTES);

    /** A reader whose faults have this summary. */
    public MpaFrameReader(boolean reply, String summary) {
        this.reply = reply;
        this.summary = summary;
    }

    /** Where the next bytes go. */
    public ByteBuffer buffer() {
        return frame;
    }

    public int received() {
        return frame.position();
    }

    /** The frame, once it is whole. A peer that does not speak MPA is detected at its first wrong byte. */
    @Nullable
    public MpaFrame check() throws Fault {
        byte[] seen = new byte[Math.min(received(), MpaFrame.KEY_BYTES)];
        frame.get(0, seen);
        if (!Arrays.equals(seen, 0, seen.length, MpaFrame.key(reply), 0, seen.length)) {
            throw Fault.of(
                    Cause.INCOMPATIBLE_PEER,
                    summary,
                    "It does not speak iWARP: in place of an MPA " + name() + " it sent " + quote(seen) + ".");
        }
        if (received() < MpaFrame.HEADER_BYTES) {
            return null;
        }
        int length = MpaFrame.privateBytes(frame);
        if (length > MpaFrame.MAX_PRIVATE_BYTES) {
            throw badLength(length, "at most " + MpaFrame.MAX_PRIVATE_BYTES + " are allowed");
        }
        frame.limit(MpaFrame.HEADER_BYTES + length);
        if (frame.hasRemaining()) {
            return null;
        }
        MpaFrame decoded = MpaFrame.decode(reply, frame);
        if (MpaFrame.isEnhanced(frame) && decoded.enhancement() == null && !decoded.reject()) {
            throw badLength(length, "the read depths alone take 4");
        }
        return decoded;
    }

    private Fault badLength(int length, String rule) {
        return Fault.of(
                Cause.PROTOCOL_VIOLATION,
                summary,
                "Its MPA " + name() + " has " + Failures.bytes(length) + " of private data, but " + rule + ".");
    }

    private String name() {
        return reply ? "reply" : "request";
    }

    /** A peer's bytes as a quotation that is safe to print. */
    public static String quote(byte[] bytes) {
        StringBuilder text = new StringBuilder("\"");
        for (byte value : bytes) {
            boolean plain = isPrintable(value) && value != '"' && value != '\\';
            text.append(
                    plain ? Character.toString(value) : "\\x" + HexFormat.of().toHexDigits(value));
        }
        return text.append('"').toString();
    }

    public static boolean isPrintable(byte value) {
        return value >= ' ' && value <= '~';
    }
}
