package dev.verbena.nio.agent.programs;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** Ends while daemon threads read and write. One that sees its stream end or fail halts the JVM with status 1. */
public final class BusyAtExit {
    private BusyAtExit() {}

    private interface Io {
        int run(ByteBuffer buffer) throws IOException;
    }

    public static void main(String[] args) throws IOException {
        var listener = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        SocketChannel client = SocketChannel.open(listener.getLocalAddress());
        SocketChannel server = listener.accept();
        client.configureBlocking(false);
        // Nothing reads this data, so the exit waits for its delivery, and the threads have time to notice.
        while (client.write(ByteBuffer.allocate(1000)) > 0) {}
        Io io = args[0].equals("write") ? client::write : client::read;
        Thread.ofPlatform().daemon().start(() -> repeat(io));
        System.out.println(server.isOpen());
    }

    private static void repeat(Io io) {
        try {
            while (io.run(ByteBuffer.allocate(1000)) >= 0) {
                Thread.onSpinWait();
            }
        } catch (IOException e) {
            System.out.println(e);
        }
        Runtime.getRuntime().halt(1);
    }
}
