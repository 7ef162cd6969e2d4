package dev.verbena.sdp;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import javax.net.ServerSocketFactory;
import org.jspecify.annotations.Nullable;

final class SdpServerSocketFactory extends ServerSocketFactory {
    private final Sdp sdp;

    SdpServerSocketFactory(Sdp sdp) {
        this.sdp = sdp;
    }

    @Override
    public ServerSocket createServerSocket() {
        return sdp.newServerSocket();
    }

    @Override
    public ServerSocket createServerSocket(int port) throws IOException {
        return createServerSocket(port, 0);
    }

    @Override
    public ServerSocket createServerSocket(int port, int backlog) throws IOException {
        return createServerSocket(port, backlog, null);
    }

    @Override
    public ServerSocket createServerSocket(int port, int backlog, @Nullable InetAddress host) throws IOException {
        ServerSocket socket = createServerSocket();
        socket.bind(new InetSocketAddress(host, port), backlog);
        return socket;
    }
}
