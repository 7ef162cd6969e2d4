package dev.verbena.soft.capture;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** Makes up the IP, UDP and TCP headers that a socket never shows. */
final class IpPackets {
    static final int MAX_SEGMENT_BYTES = 65_535 - 20 - 20;
    static final int FIN = 0x01;
    static final int SYN = 0x02;
    static final int RESET = 0x04;
    static final int ACK = 0x10;

    private static final int TCP = 6;
    private static final int UDP = 17;
    private static final int HOPS = 64;
    private static final int ECN_BITS = 0x03;

    /** The largest scale, so that no window is ever seen to be full. */
    private static final int WINDOW_SCALE_OPTION = 0x0103_030E;

    private IpPackets() {}

    static byte[] udp(InetSocketAddress from, InetSocketAddress to, int trafficClass, int ipId, byte[] payload) {
        ByteBuffer datagram = withPorts(from, to, 8 + payload.length);
        datagram.putInt(datagram.capacity() << 16).put(payload);
        return wrap(from, to, trafficClass, UDP, ipId, datagram, 6);
    }

    static byte[] tcp(
            InetSocketAddress from,
            InetSocketAddress to,
            int trafficClass,
            int flags,
            long sequence,
            long ack,
            byte[] payload) {
        int header = (flags & SYN) != 0 ? 24 : 20;
        ByteBuffer segment = withPorts(from, to, header + payload.length)
                .putInt((int) sequence)
                .putInt((int) ack)
                .putInt(header << 26 | flags << 16 | 0xFFFF)
                .putInt(0);
        if ((flags & SYN) != 0) {
            segment.putInt(WINDOW_SCALE_OPTION);
        }
        // The kernel keeps a TCP socket's ECN bits for itself.
        return wrap(from, to, trafficClass & ~ECN_BITS, TCP, 0, segment.put(payload), 16);
    }

    private static ByteBuffer withPorts(InetSocketAddress from, InetSocketAddress to, int bytes) {
        return ByteBuffer.allocate(bytes).putInt(from.getPort() << 16 | to.getPort());
    }

    private static byte[] wrap(
            InetSocketAddress from,
            InetSocketAddress to,
            int trafficClass,
            int protocol,
            int ipId,
            ByteBuffer body,
            int sumAt) {
        byte[] source = from.getAddress().getAddress();
        byte[] destination = to.getAddress().getAddress();
        int length = body.capacity();
        long pseudoHeader = sum(ByteBuffer.wrap(source)) + sum(ByteBuffer.wrap(destination)) + protocol + length;
        char checksum = checksum(pseudoHeader + sum(body));
        // In UDP alone, 0 means that there is none (RFC 768).
        body.putChar(sumAt, protocol == UDP && checksum == 0 ? 0xFFFF : checksum);
        boolean four = source.length == 4;
        byte[] bytes = new byte[(four ? 20 : 40) + length];
        ByteBuffer packet = ByteBuffer.wrap(bytes);
        if (four) {
            packet.putInt(0x4500_0000 | trafficClass << 16 | bytes.length)
                    .putInt(ipId << 16 | 0x4000)
                    .putInt(HOPS << 24 | protocol << 16);
            packet.put(source).put(destination).putChar(10, checksum(sum(packet.slice(0, 20))));
        } else {
            packet.putInt(0x6000_0000 | trafficClass << 20)
                    .putInt(length << 16 | protocol << 8 | HOPS)
                    .put(source)
                    .put(destination);
        }
        packet.put(body.flip());
        return bytes;
    }

    private static long sum(ByteBuffer bytes) {
        long sum = 0;
        for (int at = 0; at < bytes.capacity(); at++) {
            sum += (bytes.get(at) & 0xFF) << (at % 2 == 0 ? 8 : 0);
        }
        return sum;
    }

    /** Never 0xFFFF, which Wireshark reports as a fault (RFC 1624, section 3). */
    private static char checksum(long sum) {
        return (char) Math.floorMod(-sum, 0xFFFF);
    }
}
