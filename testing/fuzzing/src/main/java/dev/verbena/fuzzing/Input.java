package dev.verbena.fuzzing;

import java.util.Arrays;
import java.util.List;

/**
 * The fuzzer's bytes, read as a script of choices. Most values of a byte, and the zeros that follow the last one, make the
 * choice that keeps to the protocol, so that a conversation can go a long way before it breaks a rule.
 */
public final class Input {
    /** A byte from here up asks for something unusual. */
    private static final int RARE = 0xE8;

    private static final int MAX_MOVES = 64;
    private static final long[] EDGES = {
        0,
        1,
        -1,
        0x7F,
        0xFF,
        0xFFFF,
        0x7F_FFFF,
        0xFF_FFFF,
        Integer.MAX_VALUE,
        Integer.MIN_VALUE,
        0xFFFF_FFFFL,
        1L << 32,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        -8,
        1 << 23
    };

    private final byte[] bytes;
    private int at;
    private int moves;
    private int oddities;

    Input(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Whether the script has another move. */
    public boolean nextMove() {
        return at < bytes.length && moves++ < MAX_MOVES;
    }

    /** From 0 up to the bound, which is at most 256. */
    public int below(int bound) {
        return at < bytes.length ? Byte.toUnsignedInt(bytes[at++]) % bound : 0;
    }

    public boolean flip() {
        return below(2) == 1;
    }

    public boolean rarely() {
        boolean rare = below(256) >= RARE;
        oddities += rare ? 1 : 0;
        return rare;
    }

    /** How often {@link #rarely}, {@link #near} and {@link #spoil} have departed from the usual. */
    public int oddities() {
        return oddities;
    }

    public <T> T oneOf(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** So many bytes, big-endian. */
    public long number(int length) {
        long value = 0;
        for (int count = 0; count < length; count++) {
            value = value << 8 | below(256);
        }
        return value;
    }

    /** Up to {@code most}, and mostly small. */
    public int size(int most) {
        int first = below(256);
        return (int) ((first < 0xC0 ? first : number(3)) % (most + 1L));
    }

    /** Mostly the good value; or else one beside it, one at an edge, or any. */
    public long near(long good) {
        if (!rarely()) {
            return good;
        }
        return switch (below(4)) {
            case 0, 1 -> good + (byte) below(256);
            case 2 -> EDGES[below(EDGES.length)];
            default -> number(Long.BYTES);
        };
    }

    public int nearInt(long good) {
        return (int) near(good);
    }

    public byte[] bytes(int length) {
        byte[] taken = Arrays.copyOfRange(bytes, at, at + length);
        at = Math.min(bytes.length, at + length);
        return taken;
    }

    public byte[] rest() {
        return bytes(bytes.length - at);
    }

    /** Takes so many bytes as a script of their own, for another thread. */
    public Input split(int length) {
        return new Input(bytes(Math.min(length, bytes.length - at)));
    }

    /** Mostly a copy of the message; or else one of another length, or with any bytes in some places. */
    public byte[] spoil(byte[] message) {
        byte[] spoilt = message.clone();
        while (rarely()) {
            int length = below(Long.BYTES + 1);
            if (length == 0) {
                spoilt = Arrays.copyOf(spoilt, flip() ? size(spoilt.length) : spoilt.length + size(1024));
            } else {
                int place = size(spoilt.length);
                System.arraycopy(bytes(length), 0, spoilt, place, Math.min(length, spoilt.length - place));
            }
        }
        return spoilt;
    }
}
