package dev.verbena.soft.roce.wire;

import dev.verbena.soft.net.DatagramPort;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * The invariant CRC: CRC-32 of eight bytes of ones, the IP and UDP headers and the packet, with ones in every field
 * that may change on the way.
 *
 * <p>It covers the IPv4 ID, which a UDP socket neither sets nor sees. Ours is the packet's place in its GSO message. A
 * peer's is solved for, since a CRC is linear, and the bits that this leaves over are the check. A peer that sends from
 * port 4791 is a socket like ours, and is held to the IDs that such a socket gives.
 *
 * <p>The headers are never written out for each packet. The register's value after them is put together from tables,
 * and folded into the packet's first word while the CRC runs over the packet alone.
 */
public final class Icrc {
    public static final int NO_IP_ID = -1;

    private static final int POLYNOMIAL = 0xEDB8_8320;
    private static final int ONE = 0x8000_0000;

    /** FECN, BECN and their reserved neighbours, in the first eight bytes of the base header. */
    private static final long CONGESTION_BITS = 0xFF00_0000L;

    /** From the IPv4 ID to the end of the UDP header. */
    private static final int BYTES_FROM_ID = 16 + IpHeader.UDP_HEADER_BYTES;

    /** What undoes running the register over each number of words. */
    private static final int[] REWIND = rewindTable((BYTES_FROM_ID + RocePacket.MAX_BYTES) / 4);

    private static final PseudoHeader.Terms IPV4 = new PseudoHeader.Terms(InetAddress.ofLiteral("0.0.0.0"));
    private static final PseudoHeader.Terms IPV6 = new PseudoHeader.Terms(InetAddress.ofLiteral("::"));

    private final CRC32 crc = new CRC32();
    private final PseudoHeader header = new PseudoHeader();

    /** Writes the ICRC of a packet that will leave with this IP ID, which is below {@link DatagramPort#MAX_SEGMENTS}. */
    public void seal(RocePacket packet, AddressVector from, AddressVector to, int ipId) {
        packet.bytes.putInt(end(packet), Integer.reverseBytes(compute(packet, from, AddressVector.UDP_PORT, to, ipId)));
    }

    /** Whether a well-formed packet is intact. */
    public boolean check(RocePacket packet, AddressVector from, AddressVector to) {
        int ipId = ipIdOf(packet, from, to);
        if (ipId <= 0 || packet.source().getPort() != AddressVector.UDP_PORT) {
            return ipId != NO_IP_ID;
        }
        // Release 0.1.0 has no GSO, and never sets MigReq.
        return ipId < DatagramPort.MAX_SEGMENTS && packet.hasMigReq();
    }

    /** The IP ID that makes a well-formed packet's ICRC right, or {@link #NO_IP_ID}. Over IPv6 it can only be 0. */
    public int ipIdOf(RocePacket packet, AddressVector from, AddressVector to) {
        // GRO mostly puts together what GSO took apart, and a right guess saves the multiplication.
        int guess = from.isIpv4() ? packet.segment() % DatagramPort.MAX_SEGMENTS : 0;
        int difference = Integer.reverseBytes(packet.bytes.getInt(end(packet)))
                ^ compute(packet, from, packet.source().getPort(), to, guess);
        if (difference == 0 || !from.isIpv4()) {
            return difference == 0 ? guess : NO_IP_ID;
        }
        int words = (BYTES_FROM_ID + packet.length() - RocePacket.ICRC_BYTES) / 4;
        // The low half is then how the ID differs from the guess, and the high half how the flags differ from DF.
        int solved = multiply(difference, REWIND[words]);
        return solved >>> 16 == 0 ? guess ^ Character.reverseBytes((char) solved) : NO_IP_ID;
    }

    private int compute(RocePacket packet, AddressVector from, int sourcePort, AddressVector to, int ipId) {
        int afterHeaders = header.crcOf(from, sourcePort, to) ^ (from.isIpv4() ? IPV4 : IPV6).of(packet.length(), ipId);
        ByteBuffer bytes = packet.bytes;
        long first = bytes.getLong(packet.start());
        bytes.putLong(packet.start(), (first | CONGESTION_BITS) ^ ((long) Integer.reverseBytes(afterHeaders) << 32));
        crc.reset();
        crc.update(packet.window(packet.length() - RocePacket.ICRC_BYTES));
        bytes.putLong(packet.start(), first);
        return (int) crc.getValue();
    }

    private static int end(RocePacket packet) {
        return packet.start() + packet.length() - RocePacket.ICRC_BYTES;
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
