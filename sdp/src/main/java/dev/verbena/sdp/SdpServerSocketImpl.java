package dev.verbena.sdp;

import static java.util.Objects.requireNonNull;

import dev.verbena.sdp.stream.SocketExceptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code SocketImpl} of an {@link SdpServerSocket}. */
final class SdpServerSocketImpl extends AbstractSocketImpl {
    private int wantedPort;
    private volatile @Nullable AcceptQueue acceptQueue;
    private volatile boolean closed;

    SdpServerSocketImpl(Sdp sdp) {
        super(sdp);
    }

    @Override
    protected void bind(InetAddress host, int port) throws IOException {
        checkLocal(host);
        wantedPort = port;
    }

    @Override
    protected void listen(int backlog) throws IOException {
        AcceptQueue opened = AcceptQueue.open(sdp, owner(), wantedPort, backlog);
        address = sdp.address();
        localport = opened.port();
        acceptQueue = opened;
        // ServerSocket allows close to run concurrently with bind.
        if (closed) {
            opened.close();
            throw SocketExceptions.closed();
        }
    }

    @Override
    protected void accept(SocketImpl accepted) throws IOException {
        SdpSocketImpl client = (SdpSocketImpl) accepted;
        client.inheritOptionsFrom(this);
        client.attach(requireNonNull(acceptQueue).take(timeoutMillis()));
    }

    @Override
    protected Set<SocketOption<?>> supportedOptions() {
        return Set.of(StandardSocketOptions.SO_RCVBUF, StandardSocketOptions.SO_REUSEADDR);
    }

    @Override
    protected void close() {
        closed = true;
        AcceptQueue open = acceptQueue;
        if (open != null) {
            open.close();
        }
    }
}
