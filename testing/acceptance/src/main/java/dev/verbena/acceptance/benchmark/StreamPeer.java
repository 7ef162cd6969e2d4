package dev.verbena.acceptance.benchmark;

import dev.verbena.sdp.Sdp;
import dev.verbena.sdp.SdpChannel;
import dev.verbena.sdp.SdpSocket;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Two JVMs that use a blocking {@link Socket} as an ordinary program would. Run as {@code KIND TRAFFIC SIZE} it serves
 * and prints its port; with {@code PORT WARM_UP SECONDS} after that it calls, and prints its operations a second.
 */
public final class StreamPeer {
    enum Kind {
        TCP,
        SDP,
        SDP_WITH_CRC,
        SDP_REGISTERED,
        SDP_ON_SHM
    }

    private final Socket socket;
    private final boolean pingPong;
    private final byte[] array;
    private final InputStream in;
    private final OutputStream out;
    private final @Nullable SdpChannel channel;
    private final ByteBuffer buffer;

    private StreamPeer(Socket socket, Kind kind, BareSocket.Traffic traffic, int size) throws IOException {
        this.socket = socket;
        pingPong = traffic == BareSocket.Traffic.PING_PONG;
        array = new byte[size];
        buffer = ByteBuffer.allocateDirect(size);
        socket.setTcpNoDelay(true);
        in = socket.getInputStream();
        out = socket.getOutputStream();
        channel = kind == Kind.SDP_REGISTERED ? ((SdpSocket) socket).channel() : null;
        if (channel != null) {
            channel.register(buffer);
        }
    }

    public static void main(String[] args) throws IOException {
        Kind kind = Kind.valueOf(args[0]);
        if (kind == Kind.TCP) {
            run(SocketFactory.getDefault(), ServerSocketFactory.getDefault(), args);
            return;
        }
        DeviceOptions options = DeviceOptions.defaults()
                .withProvider(kind == Kind.SDP_ON_SHM ? "shm" : "iwarp")
                .withCrc(kind == Kind.SDP_WITH_CRC);
        try (Device device = Device.at(InetAddress.getLoopbackAddress(), options);
                Sdp sdp = Sdp.on(device)) {
            run(sdp.socketFactory(), sdp.serverSocketFactory(), args);
        }
    }

    private static void run(SocketFactory clients, ServerSocketFactory servers, String[] args) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        boolean serving = args.length == 3;
        try (Socket socket =
                serving ? acceptOne(servers, loopback) : clients.createSocket(loopback, Integer.parseInt(args[3]))) {
            StreamPeer peer = new StreamPeer(
                    socket, Kind.valueOf(args[0]), BareSocket.Traffic.valueOf(args[1]), Integer.parseInt(args[2]));
            if (serving) {
                peer.serve();
            } else {
                System.out.println(peer.call(Double.parseDouble(args[4]), Double.parseDouble(args[5])));
            }
        }
    }

    private static Socket acceptOne(ServerSocketFactory servers, InetAddress address) throws IOException {
        Lifeline.exitAtEndOfInput();
        try (ServerSocket listener = servers.createServerSocket(0, 1, address)) {
            System.out.println(listener.getLocalPort());
            return listener.accept();
        }
    }

    /** Ends by saying how many messages came. */
    private void serve() throws IOException {
        long messages = 0;
        for (; readAll(); messages++) {
            if (pingPong) {
                writeAll();
            }
        }
        new DataOutputStream(out).writeLong(messages);
    }

    private double call(double warmUpSeconds, double seconds) throws IOException {
        long warmUps = runFor(warmUpSeconds);
        long start = System.nanoTime();
        long operations = runFor(seconds);
        socket.shutdownOutput();
        if (new DataInputStream(in).readLong() != warmUps + operations) {
            throw new IOException("The server did not get all the messages");
        }
        return operations * 1e9 / (System.nanoTime() - start);
    }

    private long runFor(double seconds) throws IOException {
        long end = System.nanoTime() + (long) (seconds * 1e9);
        long operations = 0;
        for (; operations == 0 || System.nanoTime() - end < 0; operations++) {
            writeAll();
            if (pingPong && !readAll()) {
                throw new EOFException("The server hung up");
            }
        }
        return operations;
    }

    private void writeAll() throws IOException {
        if (channel == null) {
            out.write(array);
        } else {
            channel.write(buffer.clear());
        }
    }

    /** False at the end of the stream. */
    private boolean readAll() throws IOException {
        if (channel == null) {
            return in.readNBytes(array, 0, array.length) == array.length;
        }
        for (buffer.clear(); buffer.hasRemaining(); ) {
            if (channel.read(buffer) < 0) {
                return false;
            }
        }
        return true;
    }
}
