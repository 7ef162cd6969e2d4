package dev.verbena.sdp;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.SocketException;

/** A server socket over RDMA. As with TCP, a client is connected and can write before it is accepted. */
public final class SdpServerSocket extends ServerSocket {
    private final Sdp sdp;

    SdpServerSocket(Sdp sdp) {
        this(sdp, new SdpServerSocketImpl(sdp));
    }

    private SdpServerSocket(Sdp sdp, SdpServerSocketImpl impl) {
        super(impl);
        this.sdp = sdp;
        impl.setOwner(this);
    }

    @Override
    public SdpSocket accept() throws IOException {
        if (isClosed()) {
            throw new SocketException("Socket is closed");
        }
        if (!isBound()) {
            throw new SocketException("Socket is not bound yet");
        }
        SdpSocket socket = sdp.newSocket();
        implAccept(socket);
        return socket;
    }
}
