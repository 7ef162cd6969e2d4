package dev.verbena.soft.roce.wire;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * The invariant CRC: CRC-32 of eight bytes of ones, the IP and UDP headers and the packet, with ones in every field
 * that may change on the way.
 *
 * <p>It covers the IPv4 ID, which a UDP socket neither sets nor sees. Ours is 0. A peer's is solved for, since a CRC is
 * linear, and the 16 bits that this leaves over are the check. A peer that sends from port 4791 is a socket like
 * ours, and is held to ID 0 and all 32 bits.
 */
public final class Icrc {
    private static final int POLYNOMIAL = 0xEDB8_8320;
    private static final int ONE = 0x8000_0000;
    private static final int CONGESTION_BITS = RocePacket.START + 4;

    /** From the IPv4 ID to the end of the UDP header. */
    private static final int BYTES_FROM_ID = 16 + IpHeader.UDP_HEADER_BYTES;

    /** What undoes running the register over each number of words. */
    private static final int[] REWIND = rewindTable((BYTES_FROM_ID + RocePacket.MAX_BYTES) / 4);

    private final CRC32 crc = new CRC32();

    public void seal(RocePacket packet, AddressVector from, AddressVector to) {
        packet.bytes.putInt(end(packet), Integer.reverseBytes(compute(packet, from, AddressVector.UDP_PORT, to)));
    }

    public boolean check(RocePacket packet, AddressVector from, AddressVector to) {
        int difference = Integer.reverseBytes(packet.bytes.getInt(end(packet)))
                ^ compute(packet, from, packet.source().getPort(), to);
        if (difference == 0 || !from.isIpv4() || packet.source().getPort() == AddressVector.UDP_PORT) {
            return difference == 0;
        }
        int words = (BYTES_FROM_ID + packet.length() - RocePacket.ICRC_BYTES) / 4;
        // The low half is then the ID, and the high half how the flags differ from Don't Fragment.
        return multiply(difference, REWIND[words]) >>> 16 == 0;
    }

    private int compute(RocePacket packet, AddressVector from, int sourcePort, AddressVector to) {
        ByteBuffer bytes = packet.bytes;
        int udp = RocePacket.START - IpHeader.UDP_HEADER_BYTES;
        int start = IpHeader.write(bytes, udp, from, to, packet.length()) - Long.BYTES;
        byte congestion = bytes.get(CONGESTION_BITS);
        bytes.putLong(start, -1)
                .putInt(udp, sourcePort << 16 | AddressVector.UDP_PORT)
                .putInt(udp + 4, (IpHeader.UDP_HEADER_BYTES + packet.length()) << 16 | 0xFFFF)
                .put(CONGESTION_BITS, (byte) -1);
        crc.reset();
        crc.update(packet.window(start, end(packet)));
        bytes.put(CONGESTION_BITS, congestion);
        return (int) crc.getValue();
    }

    private static int end(RocePacket packet) {
        return RocePacket.START + packet.length() - RocePacket.ICRC_BYTES;
    }

    /** Multiplies polynomials, whose top bits are their constant terms, modulo the CRC's. */
    private static int multiply(int left, int right) {
        int product = 0;
        int shifted = right;
        for (int rest = left; rest != 0; rest <<= 1) {
            product ^= shifted & (rest >> 31);
            shifted = shifted >>> 1 ^ (POLYNOMIAL & -(shifted & 1));
        }
        return product;
    }

    private static int[] rewindTable(int words) {
        int[] table = new int[words + 1];
        int inverse = ONE;
        for (int word = 0; word <= words; word++) {
            table[word] = inverse;
            for (int bit = 0; bit < Integer.SIZE; bit++) {
                inverse = inverse < 0 ? (inverse ^ POLYNOMIAL) << 1 | 1 : inverse << 1;
            }
        }
        return table;
    }
}
