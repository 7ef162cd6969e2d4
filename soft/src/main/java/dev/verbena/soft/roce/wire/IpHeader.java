package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.QueuePair;
import java.nio.ByteBuffer;

/** Writes the IP header that a UDP socket never shows, with ones in the fields that routers change. */
public final class IpHeader {
    static final int UDP_HEADER_BYTES = 8;

    private static final int UDP = 17;
    private static final int DONT_FRAGMENT = 0x4000;

    private IpHeader() {}

    static int bytes(AddressVector host) {
        return host.isIpv4() ? 20 : 40;
    }

    /** Writes the header so that it ends at {@code end}, and returns where it starts. An IPv4 header's ID is 0. */
    static int write(ByteBuffer into, int end, AddressVector from, AddressVector to, int udpPayloadBytes) {
        int at = end - bytes(from);
        int udpBytes = UDP_HEADER_BYTES + udpPayloadBytes;
        if (from.isIpv4()) {
            into.putInt(at, 0x45FF_0000 | (20 + udpBytes))
                    .putInt(at + 4, DONT_FRAGMENT)
                    .putInt(at + 8, 0xFF00_FFFF | UDP << 16);
        } else {
            into.putInt(at, 0x6FFF_FFFF).putInt(at + 4, udpBytes << 16 | UDP << 8 | 0xFF);
        }
        into.put(end - 2 * from.ip.length, from.ip).put(end - to.ip.length, to.ip);
        return at;
    }

    /** Writes the 40 bytes ahead of a received datagram. An IPv4 header takes the last 20, with a good checksum. */
    public static void writeForReceive(ByteBuffer into, AddressVector from, AddressVector to, int udpPayloadBytes) {
        int at = write(into, QueuePair.DATAGRAM_HEADER_BYTES, from, to, udpPayloadBytes);
        if (!from.isIpv4()) {
            into.putInt(at, 0x6000_0000);
            return;
        }
        into.putLong(0, 0).putLong(8, 0).putInt(16, 0).put(at + 1, (byte) 0).putChar(at + 10, (char) 0);
        int sum = 0;
        for (int word = at; word < at + 20; word += 2) {
            sum += into.getChar(word);
            sum = (sum & 0xFFFF) + (sum >>> 16);
        }
        into.putChar(at + 10, (char) ~sum);
    }
}
