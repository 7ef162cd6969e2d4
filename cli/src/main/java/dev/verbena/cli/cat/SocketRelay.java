package dev.verbena.cli.cat;

import dev.verbena.sdp.SdpSocket;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.CompletableFuture;

/** Copies an input to a socket and the socket to an output, each on a thread of its own. */
public final class SocketRelay {
    private static final int BUFFER_BYTES = 512 << 10;

    /** One direction. */
    private interface Copier {
        void copy(ByteBuffer buffer) throws IOException;
    }

    private final SdpSocket socket;
    private final ReadableByteChannel input;
    private final WritableByteChannel output;

    public SocketRelay(SdpSocket socket, ReadableByteChannel input, WritableByteChannel output) {
        this.socket = socket;
        this.input = input;
        this.output = output;
    }

    /**
     * Returns when both directions have ended, and closes the socket. If it fails or is interrupted, it resets the
     * connection, so that the peer does not take a truncated stream for a complete one.
     */
    public void run() throws IOException, InterruptedException {
        socket.setSoLinger(true, 0);
        try (socket) {
            CompletableFuture<Boolean> sending = start("send", this::send);
            CompletableFuture<Boolean> receiving = start("receive", this::receive);
            // If the connection fails, data already received must still be written out, and receiving then ends by
            // itself. Any other failure of sending ends the wait at once.
            var _ = sending.exceptionally(e -> !(e instanceof SocketException) && receiving.completeExceptionally(e));
            BackgroundTask.await(receiving);
            BackgroundTask.await(sending);
            socket.setSoLinger(false, 0);
        }
    }

    private CompletableFuture<Boolean> start(String name, Copier copier) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
        socket.channel().register(buffer);
        return BackgroundTask.start("verbena-" + name, () -> {
            copier.copy(buffer);
            return true;
        });
    }

    private void send(ByteBuffer buffer) throws IOException {
        long sent = 0;
        while (readInput(buffer.clear())) {
            sent += socket.channel().write(buffer.flip());
        }
        // If no data was sent, none can be lost, so it is no failure that the peer has already closed.
        if (sent == 0) {
            socket.shutdownOutput();
        } else {
            socket.finishOutput();
        }
    }

    private boolean readInput(ByteBuffer buffer) throws IOException {
        try {
            return input.read(buffer) >= 0;
        } catch (IOException e) {
            throw new IOException("Cannot read standard input: " + e.getMessage(), e);
        }
    }

    private void receive(ByteBuffer buffer) throws IOException {
        while (socket.channel().read(buffer.clear()) >= 0) {
            try {
                for (buffer.flip(); buffer.hasRemaining(); ) {
                    output.write(buffer);
                }
            } catch (IOException e) {
                throw new IOException("Cannot write standard output: " + e.getMessage(), e);
            }
        }
    }
}
