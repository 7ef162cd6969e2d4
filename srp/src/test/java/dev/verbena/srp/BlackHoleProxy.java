package dev.verbena.srp;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** A path to an iWARP target that can be pulled: it then carries nothing, and neither end is told. */
final class BlackHoleProxy implements AutoCloseable {
    final TargetAddress address;
    private final ServerSocket listener;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicLong droppedBytes = new AtomicLong();
    private volatile boolean dropping;

    BlackHoleProxy(TargetAddress target) throws IOException {
        listener = new ServerSocket(0, 0, LoopbackTarget.freshHost());
        address = TargetAddress.of((InetSocketAddress) listener.getLocalSocketAddress());
        Thread.startVirtualThread(() -> serve(target.socketAddress()));
    }

    private void serve(InetSocketAddress target) {
        try {
            while (true) {
                Socket near = keep(listener.accept());
                Socket far = keep(new Socket(target.getAddress(), target.getPort()));
                Thread.startVirtualThread(() -> carry(near, far));
                Thread.startVirtualThread(() -> carry(far, near));
            }
        } catch (IOException e) {
            // It was closed.
        }
    }

    private Socket keep(Socket socket) throws IOException {
        sockets.add(socket);
        socket.setTcpNoDelay(true);
        return socket;
    }

    private void carry(Socket from, Socket to) {
        byte[] bytes = new byte[64 << 10];
        try {
            for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
                if (dropping) {
                    droppedBytes.addAndGet(count);
                } else {
                    to.getOutputStream().write(bytes, 0, count);
                }
            }
        } catch (IOException e) {
            // An end has gone, which the other is not to learn.
        }
    }

    void startDropping() {
        dropping = true;
    }

    void awaitLoss() {
        LoopbackTarget.await("something to be sent into the silent path", () -> droppedBytes.get() > 0);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
