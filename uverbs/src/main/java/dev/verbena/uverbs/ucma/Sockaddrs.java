package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaUserCm.AF_INET;
import static dev.verbena.uverbs.abi.RdmaUserCm.AF_INET6;
import static dev.verbena.uverbs.abi.RdmaUserCm.AF_UNSPEC;

import dev.verbena.uverbs.abi.RdmaUserCm.SockaddrIn;
import dev.verbena.uverbs.abi.RdmaUserCm.SockaddrIn6;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.ucma.route.IpAddresses;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads and writes a {@code sockaddr_in6} that may hold a {@code sockaddr_in}. Both begin with the family and the port. */
final class Sockaddrs {
    private Sockaddrs() {}

    static InetSocketAddress read(MemorySegment struct) throws ErrnoException {
        int port = ByteBuffer.wrap(SockaddrIn.SIN_PORT.getBytes(struct)).getChar();
        int family = SockaddrIn.SIN_FAMILY.getInt(struct);
        return switch (family) {
            case AF_INET -> new InetSocketAddress(IpAddresses.of(SockaddrIn.SIN_ADDR.getBytes(struct)), port);
            case AF_INET6 ->
                new InetSocketAddress(
                        IpAddresses.of(
                                SockaddrIn6.SIN6_ADDR.getBytes(struct), SockaddrIn6.SIN6_SCOPE_ID.getInt(struct)),
                        port);
            default -> throw new ErrnoException(Errno.EINVAL, "Address family " + family + " is not IPv4 or IPv6");
        };
    }

    static @Nullable InetSocketAddress readIfGiven(MemorySegment struct) throws ErrnoException {
        return SockaddrIn.SIN_FAMILY.getInt(struct) == AF_UNSPEC ? null : read(struct);
    }

    static void write(MemorySegment struct, @Nullable InetSocketAddress address) {
        if (address == null) {
            return;
        }
        SockaddrIn.SIN_PORT.setBytes(struct, new byte[] {(byte) (address.getPort() >> 8), (byte) address.getPort()});
        if (address.getAddress() instanceof Inet6Address ipv6) {
            SockaddrIn.SIN_FAMILY.set(struct, AF_INET6);
            SockaddrIn6.SIN6_ADDR.setBytes(struct, ipv6.getAddress());
            SockaddrIn6.SIN6_SCOPE_ID.set(struct, ipv6.getScopeId());
        } else {
            SockaddrIn.SIN_FAMILY.set(struct, AF_INET);
            SockaddrIn.SIN_ADDR.setBytes(struct, address.getAddress().getAddress());
        }
    }
}
