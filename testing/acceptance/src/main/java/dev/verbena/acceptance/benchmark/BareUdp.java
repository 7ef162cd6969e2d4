package dev.verbena.acceptance.benchmark;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;

/**
 * The floor under software RoCE: two JVMs that spin on an unconnected UDP socket with one direct buffer each. It takes
 * the arguments of {@link BareSocket}. A stream has no flow control, and counts only the datagrams that arrived.
 */
public final class BareUdp {
    /** A datagram of this size asks how many others have come. */
    private static final int COUNT_BYTES = Long.BYTES;

    private static final long ASK_AGAIN_NANOS = 1_000_000;

    private final DatagramChannel socket;
    private final BareSocket.Traffic traffic;
    private final ByteBuffer buffer;

    private BareUdp(DatagramChannel socket, BareSocket.Traffic traffic, int size) throws IOException {
        this.socket = socket;
        this.traffic = traffic;
        buffer = ByteBuffer.allocateDirect(size);
        socket.setOption(StandardSocketOptions.SO_RCVBUF, 4 << 20).configureBlocking(false);
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    public static void main(String[] args) throws IOException {
        try (DatagramChannel socket = DatagramChannel.open(StandardProtocolFamily.INET)) {
            BareUdp end = new BareUdp(socket, BareSocket.Traffic.valueOf(args[0]), Integer.parseInt(args[1]));
            if (args.length == 2) {
                Lifeline.exitAtEndOfInput();
                System.out.println(socket.socket().getLocalPort());
                end.serve();
            } else {
                var server = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[2]));
                long warmUp = end.runFor(server, Double.parseDouble(args[3]));
                long start = System.nanoTime();
                long operations = end.runFor(server, Double.parseDouble(args[4])) - warmUp;
                System.out.println(operations * 1e9 / (System.nanoTime() - start));
            }
        }
    }

    /** Until the process is ended. */
    private void serve() throws IOException {
        long arrived = 0;
        while (socket.isOpen()) {
            SocketAddress client = receive();
            if (buffer.position() == COUNT_BYTES) {
                socket.send(buffer.putLong(0, arrived).flip(), client);
            } else {
                arrived++;
                if (traffic == BareSocket.Traffic.PING_PONG) {
                    socket.send(buffer.flip(), client);
                }
            }
        }
    }

    /** Returns how many datagrams the server has had so far. */
    private long runFor(SocketAddress server, double seconds) throws IOException {
        long end = System.nanoTime() + (long) (seconds * 1e9);
        do {
            socket.send(buffer.clear(), server);
            // A late answer to a question that was asked twice is no echo.
            for (boolean echoed = traffic != BareSocket.Traffic.PING_PONG; !echoed; echoed = !buffer.hasRemaining()) {
                var _ = receive();
            }
        } while (System.nanoTime() - end < 0);
        return askForCount(server);
    }

    private long askForCount(SocketAddress server) throws IOException {
        while (socket.receive(buffer.clear()) != null) {
            // Drops late answers to the last question.
        }
        for (long askAt = System.nanoTime(); socket.receive(buffer.clear()) == null; ) {
            if (System.nanoTime() - askAt >= 0) {
                socket.send(buffer.limit(COUNT_BYTES), server);
                askAt += ASK_AGAIN_NANOS;
            }
        }
        return buffer.getLong(0);
    }

    private SocketAddress receive() throws IOException {
        SocketAddress sender;
        do {
            sender = socket.receive(buffer.clear());
        } while (sender == null);
        return sender;
    }
}
