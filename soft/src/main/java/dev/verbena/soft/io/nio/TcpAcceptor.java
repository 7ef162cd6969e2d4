package dev.verbena.soft.io.nio;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A listening socket. */
final class TcpAcceptor implements Acceptor, Selectable {
    private final NioNetwork network;
    private final ProgressGroup group;
    private final NioSelector selector;
    private final ServerSocketChannel channel;
    private final InetSocketAddress address;
    private final Runnable onAcceptable;
    private final SelectionKey key;

    private TcpAcceptor(NioNetwork network, ProgressGroup group, ServerSocketChannel channel, Runnable onAcceptable)
            throws IOException {
        this.network = network;
        this.group = group;
        selector = network.selectorOf(group);
        this.channel = channel;
        this.onAcceptable = onAcceptable;
        address = (InetSocketAddress) channel.getLocalAddress();
        key = selector.register(channel, SelectionKey.OP_ACCEPT, this);
    }

    static TcpAcceptor open(
            NioNetwork network, ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable)
            throws IOException {
        ServerSocketChannel channel;
        try {
            channel = network.provider()
                    .openServerSocketChannel(HostInterfaces.familyOf(network.provider(), address.getAddress()));
        } catch (IOException e) {
            throw SocketErrors.ofOpen(e);
        }
        try {
            channel.configureBlocking(false);
            channel.bind(address, backlog);
            return new TcpAcceptor(network, group, channel, onAcceptable);
        } catch (IOException e) {
            ChannelSelector.closeQuietly(channel);
            throw SocketErrors.ofBind(network.provider(), e, address.getPort());
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void serve(int readyOps) {
        onAcceptable.run();
    }

    @Override
    public @Nullable ByteStream accept() throws IOException {
        SocketChannel accepted;
        try {
            accepted = channel.accept();
        } catch (IOException e) {
            throw SocketErrors.ofOpen(e);
        }
        return accepted == null ? null : TcpStream.accepted(network, group, accepted);
    }

    @Override
    public void pause(boolean paused) {
        selector.setInterest(key, paused ? 0 : SelectionKey.OP_ACCEPT);
    }

    @Override
    public void close() {
        ChannelSelector.closeQuietly(channel);
        selector.releaseClosedChannels();
    }
}
