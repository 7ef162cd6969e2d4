package dev.verbena.verbs.support;

import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.channels.spi.SelectorProvider;
import org.jspecify.annotations.Nullable;

/** Finds, compares and prints network addresses. */
public final class Addresses {
    private Addresses() {}

    /** Whether two raw addresses are of one family, and agree in their first bits. */
    public static boolean sharePrefix(byte[] one, byte[] other, int prefixLength) {
        int fromFirstDifference =
                new BigInteger(1, one).xor(new BigInteger(1, other)).bitLength();
        return one.length == other.length && fromFirstDifference <= Byte.SIZE * one.length - prefixLength;
    }

    /**
     * The local address that the host's routes choose toward a peer. Sends nothing.
     *
     * @throws NoRouteToHostException if there is none. Any other exception means that no socket could be opened.
     */
    public static InetAddress sourceToward(SelectorProvider provider, InetSocketAddress peer) throws IOException {
        try (DatagramChannel probe = provider.openDatagramChannel()) {
            probe.configureBlocking(false);
            try {
                probe.connect(new InetSocketAddress(peer.getAddress(), Math.max(1, peer.getPort())));
            } catch (IOException e) {
                throw new NoRouteToHostException(e.getMessage());
            } catch (UnsupportedAddressTypeException e) {
                throw new NoRouteToHostException("this host has no IPv6");
            }
            return ((InetSocketAddress) probe.getLocalAddress()).getAddress();
        }
    }

    /** Whether a local address is of the peer's IP version, or is a wildcard, which leaves the choice to the system. */
    public static boolean sharesIpVersion(InetAddress local, InetAddress peer) {
        return local.isAnyLocalAddress() || (local instanceof Inet6Address) == (peer instanceof Inet6Address);
    }

    /** A GID's 16 bytes as an IPv6 address, or as the IPv4 address that they map. */
    public static InetAddress ofGid(byte[] gid) {
        try {
            return InetAddress.getByAddress(gid);
        } catch (UnknownHostException e) {
            throw new AssertionError("A GID has the length of an IPv6 address", e);
        }
    }

    /** {@code 192.0.2.7:7471} or {@code [2001:db8::7]:7471}. */
    public static String format(@Nullable InetSocketAddress address) {
        if (address == null) {
            return "no peer";
        }
        InetAddress host = address.getAddress();
        return (host instanceof Inet6Address ? "[" + format(host) + "]" : format(host)) + ":" + address.getPort();
    }

    /** An IPv6 address has its longest run of zeros shortened (RFC 5952 §4.2). */
    public static String format(InetAddress address) {
        String text = address.getHostAddress();
        if (!(address instanceof Inet6Address)) {
            return text;
        }
        int scope = text.indexOf('%');
        String groups = ":" + (scope < 0 ? text : text.substring(0, scope)) + ":";
        for (int zeros = 8; zeros >= 2 && !groups.contains("::"); zeros--) {
            groups = groups.replaceFirst("(:0){" + zeros + "}:", "::");
        }
        String trimmed =
                groups.substring(groups.startsWith("::") ? 0 : 1, groups.length() - (groups.endsWith("::") ? 0 : 1));
        return scope < 0 ? trimmed : trimmed + text.substring(scope);
    }
}
