package dev.verbena.sdp;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.stream.Stream;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

final class SdpSocketFactory extends SocketFactory {
    private final Sdp sdp;

    SdpSocketFactory(Sdp sdp) {
        this.sdp = sdp;
    }

    @Override
    public Socket createSocket() throws IOException {
        return sdp.newSocket();
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(host, port, null, 0);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket(host, port, null, 0);
    }

    /** Connects to the host's first address that has the same IP version as the device. */
    @Override
    public Socket createSocket(String host, int port, @Nullable InetAddress localHost, int localPort)
            throws IOException {
        InetAddress[] addresses = InetAddress.getAllByName(host);
        InetAddress chosen = Stream.of(addresses)
                .filter(sdp.address().getClass()::isInstance)
                .findFirst()
                .orElse(addresses[0]);
        return createSocket(chosen, port, localHost, localPort);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, @Nullable InetAddress localHost, int localPort)
            throws IOException {
        Socket socket = createSocket();
        try {
            socket.bind(new InetSocketAddress(localHost, localPort));
            socket.connect(new InetSocketAddress(requireNonNull(host, "host"), port));
            return socket;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }
}
