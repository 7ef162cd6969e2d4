package dev.verbena.verbs;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * The 40 bytes ahead of a received datagram. They hold InfiniBand's GRH or an IPv6 header, which are laid out alike. For
 * RoCEv2 over IPv4, the last 20 hold the IPv4 header and the first 20 are undefined (IBTA annex A17.4.5.2).
 */
final class GlobalRouteHeader {
    private static final int SOURCE_GID = 8;
    private static final int IPV4_HEADER = 20;
    private static final int IPV4_SOURCE = IPV4_HEADER + 12;

    private GlobalRouteHeader() {}

    static byte[] sourceGid(MemorySegment receiveBuffer) {
        ByteBuffer header =
                receiveBuffer.asSlice(0, QueuePair.DATAGRAM_HEADER_BYTES).asByteBuffer();
        byte[] gid = new byte[16];
        if (isIpv4(header)) {
            ByteBuffer.wrap(gid).putShort(10, (short) -1).putInt(12, header.getInt(IPV4_SOURCE));
        } else {
            header.get(SOURCE_GID, gid);
        }
        return gid;
    }

    /** The undefined bytes may look like version 6, and then only the IPv4 header's checksum tells. */
    private static boolean isIpv4(ByteBuffer header) {
        int sum = 0;
        for (int at = IPV4_HEADER; at < header.limit(); at += Character.BYTES) {
            sum += header.getChar(at);
        }
        return (header.get(0) & 0xF0) != 0x60 || (header.get(IPV4_HEADER) == 0x45 && sum % 0xFFFF == 0);
    }
}
