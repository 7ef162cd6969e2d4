package dev.verbena.soft.roce.wire;

import dev.verbena.soft.net.DatagramPort;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The CRC of what the ICRC covers ahead of the base header. A CRC is linear, so it is the XOR of one term for the
 * addresses and ports, one for the length and one for the IP ID.
 */
final class PseudoHeader {
    private static final int END = Long.BYTES + 40 + IpHeader.UDP_HEADER_BYTES;
    private static final int UDP = END - IpHeader.UDP_HEADER_BYTES;

    /** How each length and each IP ID changes the CRC, for one version of IP. */
    static final class Terms {
        private final int[] byWords = new int[RocePacket.MAX_BYTES / 4 + 1];
        private final int[] byIpId = new int[DatagramPort.MAX_SEGMENTS];

        Terms(InetAddress anyOfTheVersion) {
            AddressVector host = new AddressVector(anyOfTheVersion);
            PseudoHeader header = new PseudoHeader();
            int base = header.compute(host, 0, host, 0, 0);
            for (int words = 0; words < byWords.length; words++) {
                byWords[words] = base ^ header.compute(host, 0, host, 4 * words, 0);
            }
            for (int ipId = 0; ipId < byIpId.length; ipId++) {
                byIpId[ipId] = base ^ header.compute(host, 0, host, 0, ipId);
            }
        }

        int of(int udpPayloadBytes, int ipId) {
            return byWords[udpPayloadBytes / 4] ^ byIpId[ipId];
        }
    }

    private final ByteBuffer bytes = ByteBuffer.allocate(END);
    private final CRC32 crc = new CRC32();
    private @Nullable AddressVector lastFrom;
    private @Nullable AddressVector lastTo;
    private int lastSourcePort;
    private int lastCrc;

    /** The CRC for an empty UDP payload and IP ID 0. */
    @SuppressWarnings("ReferenceEquality")
    int crcOf(AddressVector from, int sourcePort, AddressVector to) {
        if (from != lastFrom || to != lastTo || sourcePort != lastSourcePort) {
            lastFrom = from;
            lastTo = to;
            lastSourcePort = sourcePort;
            lastCrc = compute(from, sourcePort, to, 0, 0);
        }
        return lastCrc;
    }

    private int compute(AddressVector from, int sourcePort, AddressVector to, int udpPayloadBytes, int ipId) {
        int ip = IpHeader.write(bytes, UDP, from, to, udpPayloadBytes);
        if (from.isIpv4()) {
            bytes.putChar(ip + 4, (char) ipId);
        }
        int start = ip - Long.BYTES;
        bytes.putLong(start, -1)
                .putInt(UDP, sourcePort << 16 | AddressVector.UDP_PORT)
                .putInt(UDP + 4, (IpHeader.UDP_HEADER_BYTES + udpPayloadBytes) << 16 | 0xFFFF);
        crc.reset();
        crc.update(bytes.array(), start, END - start);
        return (int) crc.getValue();
    }
}
