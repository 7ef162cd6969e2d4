package dev.verbena.soft.io.nio;

import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the host's network interfaces say of an address. */
public final class HostInterfaces {
    private static final int ETHERNET_MTU = 1500;
    private static final int LOOPBACK_MTU = 65_536;
    private static final int TCP_HEADER_WITH_TIMESTAMPS = 32;

    // Looking an interface up takes milliseconds on some hosts. Only the host's own addresses are ever keys.
    private static final Map<InetAddress, Integer> MTUS = new ConcurrentHashMap<>();

    /** Whether this JVM can open IPv6 sockets, or null before the first probe. */
    private static volatile @Nullable Boolean ipv6;

    private HostInterfaces() {}

    /** Throws unless the address is this host's, or the wildcard. */
    public static void checkLocal(SelectorProvider provider, InetAddress address) throws IOException {
        try (SocketChannel probe = provider.openSocketChannel(familyOf(provider, address))) {
            probe.bind(new InetSocketAddress(address, 0));
        }
    }

    static ProtocolFamily familyOf(SelectorProvider provider, InetAddress address) throws SocketException {
        if (address instanceof Inet4Address) {
            return StandardProtocolFamily.INET;
        }
        if (!hasIpv6(provider)) {
            throw new BindException("this host, or this JVM, has no IPv6");
        }
        return StandardProtocolFamily.INET6;
    }

    private static boolean hasIpv6(SelectorProvider provider) {
        Boolean known = ipv6;
        if (known == null) {
            known = probeIpv6(provider);
            ipv6 = known;
        }
        return known;
    }

    private static boolean probeIpv6(SelectorProvider provider) {
        try {
            provider.openSocketChannel(StandardProtocolFamily.INET6).close();
            return true;
        } catch (UnsupportedOperationException e) {
            return false;
        } catch (IOException e) {
            return true; // The family is known. The real attempt will say what is wrong.
        }
    }

    /** The JDK cannot read a socket's maximum segment size, so it is worked out from the interface. */
    static int segmentBytes(InetAddress local, InetAddress remote) {
        return mtu(local, remote) - (local instanceof Inet4Address ? 20 : 40) - TCP_HEADER_WITH_TIMESTAMPS;
    }

    /** The MTU of the interface that has an address, looked up afresh. */
    public static int currentMtu(InetAddress local) {
        return local.isLoopbackAddress() ? LOOPBACK_MTU : mtuAt(local);
    }

    private static int mtu(InetAddress local, InetAddress remote) {
        boolean staysHere = local.isLoopbackAddress() || remote.isLoopbackAddress() || local.equals(remote);
        return staysHere ? LOOPBACK_MTU : MTUS.computeIfAbsent(local, HostInterfaces::mtuAt);
    }

    /** A random address in 127/8, away from those that people choose, if this system answers at them all. */
    public static Optional<InetAddress> anyLoopback(SelectorProvider provider) {
        SecureRandom random = new SecureRandom();
        InetAddress address = InetAddress.ofLiteral(
                "127." + random.nextInt(1, 255) + "." + random.nextInt(256) + "." + random.nextInt(1, 255));
        try {
            checkLocal(provider, address);
            return Optional.of(address);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static int mtuAt(InetAddress address) {
        try {
            NetworkInterface owner = NetworkInterface.getByInetAddress(address);
            return owner == null || owner.getMTU() <= 0 ? ETHERNET_MTU : owner.getMTU();
        } catch (SocketException e) {
            return ETHERNET_MTU;
        }
    }
}
