package dev.verbena.soft.io;

import dev.verbena.soft.engine.Acceptor;
import dev.verbena.soft.engine.ByteStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A listening socket. */
final class SocketAcceptor implements Acceptor, Selectable {
    private final SocketGroup group;
    private final ServerSocketChannel channel;
    private final InetSocketAddress address;
    private final Runnable onCaller;
    private final SelectionKey key;

    private SocketAcceptor(SocketGroup group, ServerSocketChannel channel, Runnable onCaller) throws IOException {
        this.group = group;
        this.channel = channel;
        this.onCaller = onCaller;
        address = (InetSocketAddress) channel.getLocalAddress();
        key = group.sockets().register(channel, SelectionKey.OP_ACCEPT, this);
    }

    static SocketAcceptor open(SocketGroup group, InetSocketAddress address, int backlog, Runnable onCaller)
            throws IOException {
        ServerSocketChannel channel;
        try {
            channel = ServerSocketChannel.open(Interfaces.familyOf(address.getAddress()));
        } catch (IOException e) {
            throw SocketErrors.ofOpen(e);
        }
        try {
            channel.configureBlocking(false);
            channel.bind(address, backlog);
            return new SocketAcceptor(group, channel, onCaller);
        } catch (IOException e) {
            Sockets.closeQuietly(channel);
            throw SocketErrors.ofBind(e, address.getPort());
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void serve(int readyOps) {
        onCaller.run();
    }

    @Override
    public @Nullable ByteStream accept() throws IOException {
        SocketChannel caller;
        try {
            caller = channel.accept();
        } catch (IOException e) {
            throw SocketErrors.ofOpen(e);
        }
        return caller == null ? null : SocketStream.accepted(group, caller);
    }

    @Override
    public void pause(boolean paused) {
        group.sockets().setInterest(key, paused ? 0 : SelectionKey.OP_ACCEPT);
    }

    @Override
    public void close() {
        Sockets.closeQuietly(channel);
        group.releaseClosedChannels();
    }
}
