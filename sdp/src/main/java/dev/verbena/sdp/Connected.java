package dev.verbena.sdp;

import dev.verbena.sdp.stream.Endpoint;
import dev.verbena.sdp.stream.SdpStream;
import dev.verbena.sdp.wire.Hello;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A stream that has been set up, and the addresses that its socket shows. */
record Connected(SdpStream stream, InetSocketAddress local, InetSocketAddress remote) {
    /** Starts the stream of an endpoint that has exchanged Hello and HelloAck. */
    static Connected start(Sdp sdp, Endpoint endpoint, Hello peer, int localPort, InetSocketAddress remote, Role role)
            throws IOException {
        InetAddress localHost = endpoint.queuePair()
                .localAddress()
                .map(InetSocketAddress::getAddress)
                .orElse(sdp.device.address());
        SdpStream stream = new SdpStream(
                endpoint, peer, text(remote), new OptionValues(sdp.options).settings(), sdp.background, sdp.streams);
        sdp.admit(() -> stream.start(role == Role.CALLER));
        return new Connected(stream, new InetSocketAddress(localHost, localPort), remote);
    }

    enum Role {
        CALLER,
        LISTENER
    }

    static String text(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (address.getAddress() instanceof Inet6Address ? "[" + host + "]" : host) + ":" + address.getPort();
    }
}
