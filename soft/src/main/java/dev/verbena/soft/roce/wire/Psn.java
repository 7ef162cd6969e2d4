package dev.verbena.soft.roce.wire;

/** Packet sequence numbers have 24 bits on the wire. Here they are counted in a {@code long} that never wraps. */
public final class Psn {
    public static final int MASK = 0xFF_FFFF;

    private Psn() {}

    /** The number with these low 24 bits that is nearest to another. */
    public static long near(long reference, int wire) {
        return reference + ((wire - (int) reference) << 8 >> 8);
    }

    /** How many a message takes: even an empty one takes one. */
    public static long count(long bytes, int mtu) {
        return Math.max(1, (bytes + mtu - 1) >>> Integer.numberOfTrailingZeros(mtu));
    }
}
