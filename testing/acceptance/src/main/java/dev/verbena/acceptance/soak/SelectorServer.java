package dev.verbena.acceptance.soak;

import dev.verbena.nio.SdpSelectorProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An echo on socket channels, with a port for each provider. One thread and one selector serve them all. */
final class SelectorServer implements AutoCloseable {
    private static final int FIRST_PORT = 7010;
    private static final int BUFFER_BYTES = 64 << 10;

    private final SdpSelectorProvider channels;
    private final Selector selector;
    private final List<ServerSocketChannel> listeners = new ArrayList<>();
    private final Thread thread;
    private volatile boolean stopping;

    SelectorServer(InetAddress address, Path folder) throws IOException {
        channels = SdpSelectorProvider.create(
                Files.writeString(folder.resolve(address.getHostAddress() + ".rules"), rules()));
        selector = channels.openSelector();
        for (String provider : SoakServers.PROVIDERS) {
            ServerSocketChannel listener = channels.openServerSocketChannel();
            listeners.add(listener);
            listener.bind(new InetSocketAddress(address, portOf(provider)));
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        }
        thread = Thread.ofPlatform().name("selector server").daemon().start(this::serve);
    }

    static int portOf(String provider) {
        return FIRST_PORT + SoakServers.PROVIDERS.indexOf(provider);
    }

    /** TCP stands behind {@code shm} as it does by default, so that a needless fallback can happen and be found. */
    private static String rules() {
        StringBuilder rules = new StringBuilder();
        for (String provider : SoakServers.PROVIDERS) {
            String rule = " * " + portOf(provider) + " " + (provider.equals("shm") ? "shm,tcp" : provider) + "\n";
            rules.append("bind").append(rule).append("connect").append(rule);
        }
        return rules.toString();
    }

    /** Its rules lead a caller to the provider of the port that it calls. */
    SdpSelectorProvider channels() {
        return channels;
    }

    /** It counts keys, so that one which stays registered after its channel has closed counts too. */
    long connections() {
        return (long) selector.keys().size() - listeners.size();
    }

    private void serve() {
        try {
            while (!stopping) {
                selector.select();
                for (SelectionKey key : selector.selectedKeys()) {
                    if (key.channel() instanceof ServerSocketChannel listener) {
                        accept(listener);
                    } else {
                        echoOrReset(key);
                    }
                }
                selector.selectedKeys().clear();
            }
        } catch (IOException e) {
            // No caller's death may fail a selector or a listener.
            throw new UncheckedIOException(e);
        }
    }

    private void accept(ServerSocketChannel listener) throws IOException {
        SocketChannel channel = listener.accept();
        if (channel != null) {
            channel.configureBlocking(false)
                    .register(selector, SelectionKey.OP_READ, ByteBuffer.allocate(BUFFER_BYTES));
        }
    }

    private static void echoOrReset(SelectionKey key) throws IOException {
        SocketChannel channel = (SocketChannel) key.channel();
        ByteBuffer buffer = (ByteBuffer) key.attachment();
        try {
            if (buffer.position() == 0 && channel.read(buffer) < 0) {
                channel.close();
                return;
            }
            channel.write(buffer.flip());
            key.interestOps(buffer.hasRemaining() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ);
            buffer.compact();
        } catch (IOException e) {
            // A connection's end is for its caller to judge.
            try (channel) {
                channel.setOption(StandardSocketOptions.SO_LINGER, 0);
            }
        }
    }

    @Override
    public void close() throws IOException {
        stopping = true;
        selector.wakeup();
        try {
            thread.join(ClientThreads.HANG);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        selector.close();
        for (ServerSocketChannel listener : listeners) {
            listener.close();
        }
        channels.close();
    }
}
