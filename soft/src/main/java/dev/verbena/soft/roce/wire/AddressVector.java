package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.spi.AddressVectorHandle;
import dev.verbena.verbs.support.Addresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * The address of a host's RoCE port, as an IP address, a UDP endpoint and a GID. It is also the address handle for UD.
 */
public final class AddressVector implements AddressVectorHandle {
    public static final int UDP_PORT = 4791;

    public final InetAddress host;
    public final InetSocketAddress port;
    final byte[] ip;
    private volatile boolean closed;

    public AddressVector(InetAddress host) {
        this.host = host;
        port = new InetSocketAddress(host, UDP_PORT);
        ip = host.getAddress();
    }

    byte[] gid() {
        return PortAddress.of(host).gid();
    }

    public boolean isIpv4() {
        return ip.length == 4;
    }

    public boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
    }

    @Override
    public String toString() {
        return Addresses.format(host);
    }
}
