package dev.verbena.sdp;

import dev.verbena.sdp.stream.SdpStream;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedChannelException;

/**
 * A blocking channel over an {@link SdpSocket}, which can be used alongside the socket's streams. It takes any buffer.
 * Large writes from a {@linkplain #register registered} buffer, and large reads into one, use RDMA Read with no copy.
 * Timeouts, interrupts and exceptions are the socket's.
 */
public final class SdpChannel implements ByteChannel {
    private final SdpSocket socket;
    private final SdpSocketImpl impl;

    SdpChannel(SdpSocket socket, SdpSocketImpl impl) {
        this.impl = impl;
        this.socket = socket;
    }

    /**
     * Registers all of a direct buffer, and so its slices too, until the socket is closed. Its memory must live that
     * long. A socket takes 64 buffers, and a buffer can be registered with many sockets.
     *
     * @throws IllegalArgumentException for a buffer that is empty, on the heap or confined to a thread
     * @throws RdmaException if the device cannot register it
     */
    public void register(ByteBuffer buffer) throws IOException {
        stream().register(buffer);
    }

    @Override
    public int read(ByteBuffer buffer) throws IOException {
        if (buffer.isReadOnly()) {
            throw new IllegalArgumentException("buffer is read-only");
        }
        return stream().read(buffer, impl.timeoutMillis());
    }

    /** Writes all the remaining bytes. Once this returns or throws, the peer can no longer read the buffer. */
    @Override
    public int write(ByteBuffer buffer) throws IOException {
        return stream().write(buffer);
    }

    private SdpStream stream() throws IOException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
        return impl.stream();
    }

    @Override
    public boolean isOpen() {
        return !socket.isClosed();
    }

    /** Closes the socket. */
    @Override
    public void close() throws IOException {
        socket.close();
    }
}
