package dev.verbena.soft.roce.wire;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The RDMA CM's IP addressing: a port maps to a service ID, and a REQ's private data starts with a header that has both
 * IP addresses.
 */
public final class CmaHeader {
    public static final int HEADER_BYTES = 36;

    private static final int SOURCE_END = 20;
    private static final long TCP_PORT_SPACE = 0x0106_0000;

    private CmaHeader() {}

    public static long idOf(int port) {
        return TCP_PORT_SPACE + port;
    }

    public static byte[] withHeader(AddressVector from, int sourcePort, AddressVector to, byte[] privateData) {
        return withHeader(from.host, sourcePort, to.host, privateData);
    }

    /** The two addresses are of one IP version. */
    public static byte[] withHeader(InetAddress from, int sourcePort, InetAddress to, byte[] privateData) {
        byte[] source = from.getAddress();
        byte[] destination = to.getAddress();
        byte[] whole = new byte[HEADER_BYTES + privateData.length];
        ByteBuffer.wrap(whole)
                .put(1, (byte) ((source.length == 4 ? 4 : 6) << 4))
                .putChar(2, (char) sourcePort)
                .put(SOURCE_END - source.length, source)
                .put(HEADER_BYTES - destination.length, destination)
                .put(HEADER_BYTES, privateData);
        return whole;
    }

    /** Whether private data starts with a header, for either IP version. */
    public static boolean hasHeader(byte[] privateData) {
        return privateData[0] == 0 && (version(privateData) == 4 || version(privateData) == 6);
    }

    public static byte[] source(byte[] privateData) {
        return addressBefore(SOURCE_END, privateData);
    }

    public static byte[] destination(byte[] privateData) {
        return addressBefore(HEADER_BYTES, privateData);
    }

    private static byte[] addressBefore(int end, byte[] privateData) {
        return Arrays.copyOfRange(privateData, end - (version(privateData) == 4 ? 4 : 16), end);
    }

    public static boolean hasHeader(byte[] privateData, AddressVector from) {
        return privateData[0] == 0 && version(privateData) == (from.isIpv4() ? 4 : 6);
    }

    public static int sourcePort(byte[] privateData) {
        return ByteBuffer.wrap(privateData).getChar(2);
    }

    public static byte[] withoutHeader(byte[] privateData) {
        return Arrays.copyOfRange(privateData, HEADER_BYTES, privateData.length);
    }

    private static int version(byte[] privateData) {
        return (privateData[1] & 0xFF) >> 4;
    }
}
