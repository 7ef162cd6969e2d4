package dev.verbena.verbs;

import dev.verbena.verbs.support.Checks;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The address of a port on an InfiniBand or RoCE network, for {@linkplain QueuePair#modify connecting manually} and for
 * datagrams. Immutable.
 */
public final class PortAddress {
    /** The size of the encoded form. */
    public static final int BYTES = 18;

    private static final int GID_BYTES = 16;

    private final byte[] gid;
    private final int lid;

    /** Takes a GID of 16 bytes and a LID. The LID is 0 except on InfiniBand. */
    public PortAddress(byte[] gid, int lid) {
        Checks.between("the length of gid", gid.length, GID_BYTES, GID_BYTES);
        this.gid = gid.clone();
        this.lid = Checks.between("lid", lid, 0, 0xFFFF);
    }

    /** The RoCE port that has an IP address. */
    public static PortAddress of(InetAddress address) {
        byte[] ip = address.getAddress();
        ByteBuffer gid = ByteBuffer.allocate(GID_BYTES).putShort(10, (short) -1);
        byte[] bytes = new byte[GID_BYTES];
        gid.put(GID_BYTES - ip.length, ip).get(bytes);
        return new PortAddress(bytes, 0);
    }

    /** Reads what {@link #encode} wrote, and ignores further bytes. */
    public static PortAddress decode(byte[] encoded) {
        Checks.atLeast("the length of encoded", encoded.length, BYTES);
        return new PortAddress(
                Arrays.copyOf(encoded, GID_BYTES), ByteBuffer.wrap(encoded).getChar(GID_BYTES));
    }

    /** The GID, then the LID in 2 bytes, big-endian. */
    public byte[] encode() {
        byte[] encoded = Arrays.copyOf(gid, BYTES);
        ByteBuffer.wrap(encoded).putChar(GID_BYTES, (char) lid);
        return encoded;
    }

    public byte[] gid() {
        return gid.clone();
    }

    public int lid() {
        return lid;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PortAddress that && lid == that.lid && Arrays.equals(gid, that.gid);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(gid) + lid;
    }

    @Override
    public String toString() {
        String groups = HexFormat.of().formatHex(gid).replaceAll("(.{4})(?!$)", "$1:");
        return "GID " + groups + (lid == 0 ? "" : ", LID " + lid);
    }
}
