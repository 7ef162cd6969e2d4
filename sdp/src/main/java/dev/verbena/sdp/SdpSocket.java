package dev.verbena.sdp;

import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * A socket over RDMA. When its connection fails, the {@link SocketException} has an {@link RdmaException} as its
 * cause. It has no {@link SocketChannel}, which only the JDK can select on, but a {@link #channel} of its own.
 */
public final class SdpSocket extends Socket {
    private final SdpSocketImpl impl;
    private final SdpChannel channel;

    SdpSocket(SdpSocketImpl impl) throws SocketException {
        super(impl);
        this.impl = impl;
        channel = new SdpChannel(this, impl);
        impl.setOwner(this);
    }

    /** The same stream for {@link ByteBuffer}s, which need no copying once they are registered. */
    public SdpChannel channel() {
        return channel;
    }

    /**
     * Shuts the output, and waits until all that was written has reached the peer's buffers.
     *
     * @throws SocketException if the connection ends first
     */
    public void finishOutput() throws IOException {
        if (!isOutputShutdown()) {
            shutdownOutput();
        }
        impl.stream().finishOutput();
    }
}
