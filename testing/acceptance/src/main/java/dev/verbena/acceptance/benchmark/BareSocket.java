package dev.verbena.acceptance.benchmark;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * The floor under any RDMA over TCP: two JVMs that spin on a plain socket with one direct buffer each, and make one
 * write a message. Run as {@code TRAFFIC SIZE} it serves and prints its port; with {@code PORT WARM_UP SECONDS} after
 * that it calls, and prints its operations a second.
 */
public final class BareSocket {
    enum Traffic {
        PING_PONG,
        STREAM
    }

    /** The system property with the server's address, if that is not loopback. */
    static final String HOST_PROPERTY = "benchmark.host";

    private static final int STREAM_READ_BYTES = 1 << 20;

    private final SocketChannel socket;
    private final Traffic traffic;
    private final ByteBuffer buffer;

    private BareSocket(SocketChannel socket, Traffic traffic, int bufferBytes) throws IOException {
        this.socket = socket;
        this.traffic = traffic;
        buffer = ByteBuffer.allocateDirect(bufferBytes);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
    }

    public static void main(String[] args) throws IOException {
        Traffic traffic = Traffic.valueOf(args[0]);
        int size = Integer.parseInt(args[1]);
        InetAddress host = InetAddress.ofLiteral(System.getProperty(HOST_PROPERTY, "127.0.0.1"));
        if (args.length == 2) {
            Lifeline.exitAtEndOfInput();
            try (ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress(host, 0))) {
                System.out.println(listener.socket().getLocalPort());
                try (SocketChannel socket = listener.accept()) {
                    new BareSocket(socket, traffic, traffic == Traffic.STREAM ? STREAM_READ_BYTES : size).serve();
                }
            }
        } else {
            try (SocketChannel socket = SocketChannel.open(new InetSocketAddress(host, Integer.parseInt(args[2])))) {
                BareSocket client = new BareSocket(socket, traffic, size);
                System.out.println(client.call(Double.parseDouble(args[3]), Double.parseDouble(args[4])));
            }
        }
    }

    private void serve() throws IOException {
        while (readAll()) {
            if (traffic == Traffic.PING_PONG) {
                writeAll();
            }
        }
    }

    private double call(double warmUpSeconds, double seconds) throws IOException {
        var _ = runFor(warmUpSeconds);
        long start = System.nanoTime();
        long operations = runFor(seconds);
        // The server hangs up once it has read everything, and only then does the clock stop.
        socket.shutdownOutput();
        if (readAll()) {
            throw new IOException("The server sent more than it was sent");
        }
        return operations * 1e9 / (System.nanoTime() - start);
    }

    private long runFor(double seconds) throws IOException {
        long end = System.nanoTime() + (long) (seconds * 1e9);
        long operations = 0;
        do {
            writeAll();
            if (traffic == Traffic.PING_PONG && !readAll()) {
                throw new EOFException("The server hung up");
            }
            operations++;
        } while (System.nanoTime() - end < 0);
        return operations;
    }

    private void writeAll() throws IOException {
        buffer.clear();
        while (buffer.hasRemaining()) {
            socket.write(buffer);
        }
    }

    /** False at the end of the stream. */
    private boolean readAll() throws IOException {
        buffer.clear();
        while (buffer.hasRemaining()) {
            if (socket.read(buffer) < 0) {
                return false;
            }
        }
        return true;
    }
}
