package dev.verbena.uverbs.ucma.route;

import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** IP addresses that keep their family, as a {@code sockaddr} does. The JDK would turn a mapped IPv4 address into IPv4. */
public final class IpAddresses {
    public static final InetAddress ANY_IPV4 = InetAddress.ofLiteral("0.0.0.0");
    public static final InetAddress LOOPBACK_IPV4 = InetAddress.ofLiteral("127.0.0.1");

    private static final InetAddress ANY_IPV6 = InetAddress.ofLiteral("::");
    private static final InetAddress LOOPBACK_IPV6 = InetAddress.ofLiteral("::1");

    private IpAddresses() {}

    public static InetAddress of(byte[] bytes) {
        return of(bytes, 0);
    }

    /** The scope is the interface of a link-local address, or 0. */
    public static InetAddress of(byte[] bytes, int scopeId) {
        try {
            return bytes.length == 4
                    ? InetAddress.getByAddress(bytes)
                    : Inet6Address.getByAddress(null, bytes, scopeId == 0 ? -1 : scopeId);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("An IP address has 4 or 16 bytes, not " + bytes.length, e);
        }
    }

    public static boolean isIpv4(InetAddress address) {
        return address instanceof Inet4Address;
    }

    public static boolean haveOneFamily(InetAddress one, InetAddress other) {
        return isIpv4(one) == isIpv4(other);
    }

    /** The wildcard address of the same family. */
    public static InetAddress anyLike(InetAddress address) {
        return isIpv4(address) ? ANY_IPV4 : ANY_IPV6;
    }

    /** 127.0.0.1 or ::1, whichever is of the same family. */
    public static InetAddress loopbackLike(InetAddress address) {
        return isIpv4(address) ? LOOPBACK_IPV4 : LOOPBACK_IPV6;
    }
}
