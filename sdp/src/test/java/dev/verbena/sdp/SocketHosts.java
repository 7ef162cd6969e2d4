package dev.verbena.sdp;

import dev.verbena.verbs.Device;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/** A client's and a server's host on one network. Closing it closes every socket that it made. */
final class SocketHosts implements AutoCloseable {
    static final Duration DEADLINE = Duration.ofSeconds(30);

    /** The two ends of a connection. */
    record Pair(Socket client, Socket server) {}

    final SocketFactory clients;
    final ServerSocketFactory servers;
    final List<Device> devices = new ArrayList<>();
    final List<Sdp> sdps = new ArrayList<>();
    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

    SocketHosts(SocketTransport network) throws IOException {
        this(network, SdpOptions.defaults());
    }

    SocketHosts(SocketTransport network, SdpOptions options) throws IOException {
        clients = network == SocketTransport.TCP
                ? SocketFactory.getDefault()
                : open(network.openClient(), options).socketFactory();
        servers = network == SocketTransport.TCP
                ? ServerSocketFactory.getDefault()
                : open(network.openServer(), options).serverSocketFactory();
    }

    private Sdp open(Device device, SdpOptions options) {
        devices.add(keep(device));
        sdps.add(keep(Sdp.on(devices.getLast(), options)));
        return sdps.getLast();
    }

    <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    ServerSocket listen(int backlog) throws IOException {
        ServerSocket listener = keep(servers.createServerSocket(0, backlog, SocketTransport.HOST));
        listener.setSoTimeout((int) DEADLINE.toMillis());
        return listener;
    }

    Socket call(int port) throws IOException {
        return guarded(clients.createSocket(SocketTransport.HOST, port));
    }

    Socket accept(ServerSocket listener) throws IOException {
        return guarded(listener.accept());
    }

    Pair connect() throws IOException {
        try (ServerSocket listener = listen(1)) {
            return new Pair(call(listener.getLocalPort()), accept(listener));
        }
    }

    /** A test that is over need not wait for its data to be delivered. */
    private Socket guarded(Socket socket) throws IOException {
        socket.setSoTimeout((int) DEADLINE.toMillis());
        keep(() -> reset(socket));
        return socket;
    }

    static void reset(Socket socket) throws IOException {
        if (!socket.isClosed()) {
            socket.setSoLinger(true, 0);
            socket.close();
        }
    }

    /** The sum of a counter over both devices. */
    long count(String counter) {
        return devices.stream()
                .mapToLong(device -> device.counters().get(counter))
                .sum();
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }
}
