package dev.verbena.soft.roce.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The RDMA CM's IP addressing: a port maps to a service ID, and a REQ's private data starts with a header that has both
 * IP addresses.
 */
public final class CmaHeader {
    public static final int HEADER_BYTES = 36;

    private static final long TCP_PORT_SPACE = 0x0106_0000;

    private CmaHeader() {}

    public static long idOf(int port) {
        return TCP_PORT_SPACE + port;
    }

    public static byte[] withHeader(AddressVector from, int sourcePort, AddressVector to, byte[] privateData) {
        byte[] whole = new byte[HEADER_BYTES + privateData.length];
        ByteBuffer.wrap(whole)
                .put(1, (byte) (version(from) << 4))
                .putChar(2, (char) sourcePort)
                .put(20 - from.ip.length, from.ip)
                .put(HEADER_BYTES - to.ip.length, to.ip)
                .put(HEADER_BYTES, privateData);
        return whole;
    }

    public static boolean hasHeader(byte[] privateData, AddressVector from) {
        return privateData[0] == 0 && (privateData[1] & 0xFF) >> 4 == version(from);
    }

    public static int sourcePort(byte[] privateData) {
        return ByteBuffer.wrap(privateData).getChar(2);
    }

    public static byte[] withoutHeader(byte[] privateData) {
        return Arrays.copyOfRange(privateData, HEADER_BYTES, privateData.length);
    }

    private static int version(AddressVector host) {
        return host.isIpv4() ? 4 : 6;
    }
}
