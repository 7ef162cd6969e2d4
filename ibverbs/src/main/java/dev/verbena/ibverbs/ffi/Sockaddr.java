package dev.verbena.ibverbs.ffi;

import dev.verbena.ibverbs.ffi.Libc.SockaddrIn;
import dev.verbena.ibverbs.ffi.Libc.SockaddrIn6;
import java.lang.foreign.Arena;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** Converts to and from {@code struct sockaddr}. */
public final class Sockaddr {
    private Sockaddr() {}

    public static long write(Arena arena, InetSocketAddress address) {
        long struct = SockaddrIn6.STRUCT.allocate(arena);
        SockaddrIn.SIN_PORT.setBytes(struct, new byte[] {(byte) (address.getPort() >> 8), (byte) address.getPort()});
        if (address.getAddress() instanceof Inet6Address host) {
            SockaddrIn.SIN_FAMILY.set(struct, Libc.AF_INET6);
            SockaddrIn6.SIN6_ADDR.setBytes(struct, host.getAddress());
            SockaddrIn6.SIN6_SCOPE_ID.set(struct, host.getScopeId());
        } else {
            SockaddrIn.SIN_FAMILY.set(struct, Libc.AF_INET);
            SockaddrIn.SIN_ADDR.setBytes(struct, address.getAddress().getAddress());
        }
        return struct;
    }

    public static InetSocketAddress read(long struct) {
        boolean ipv6 = SockaddrIn.SIN_FAMILY.get(struct) == Libc.AF_INET6;
        int port = ByteBuffer.wrap(SockaddrIn.SIN_PORT.getBytes(struct)).getChar();
        try {
            return new InetSocketAddress(
                    InetAddress.getByAddress((ipv6 ? SockaddrIn6.SIN6_ADDR : SockaddrIn.SIN_ADDR).getBytes(struct)),
                    port);
        } catch (UnknownHostException e) {
            throw new AssertionError("Addresses of 4 and 16 bytes are valid", e);
        }
    }
}
