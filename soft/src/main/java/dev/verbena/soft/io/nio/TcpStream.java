package dev.verbena.soft.io.nio;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.sync.CarrierPinning;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** A TCP socket. It never blocks, which also means that no interrupt closes it. */
final class TcpStream implements ByteStream, Selectable {
    private static final int KEEP_ALIVE_PROBES = 3;

    private final SocketChannel channel;
    private final InetSocketAddress remote;
    private final long openedAt = System.nanoTime();
    private final NioNetwork network;
    private NioSelector selector;
    private @Nullable SelectionKey key;
    private @Nullable Handler handler;
    private @Nullable InetSocketAddress local;
    private boolean wantRead = true;
    private boolean wantWrite;
    private boolean polled;

    private TcpStream(NioNetwork network, ProgressGroup group, SocketChannel channel, InetSocketAddress remote)
            throws IOException {
        this.network = network;
        selector = network.selectorOf(group);
        this.channel = channel;
        this.remote = remote;
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        // The JDK has no such option on a listening channel, so a server's SYN-ACK is not marked.
        if (network.streamTrafficClass() != 0) {
            channel.setOption(StandardSocketOptions.IP_TOS, network.streamTrafficClass());
        }
        keepAlive();
    }

    static TcpStream connect(
            NioNetwork network, ProgressGroup group, InetAddress source, InetSocketAddress peer, Handler handler)
            throws IOException {
        SocketChannel channel;
        boolean mustBind;
        try {
            // A bound port cannot be shared between peers or taken out of TIME_WAIT, so bind only if needed.
            mustBind = !source.isAnyLocalAddress() && !source.equals(Addresses.sourceToward(network.provider(), peer));
            channel = network.provider()
                    .openSocketChannel(HostInterfaces.familyOf(network.provider(), peer.getAddress()));
        } catch (NoRouteToHostException | BindException e) {
            throw SocketErrors.ofAddress(e);
        } catch (IOException e) {
            throw SocketErrors.ofOpen(e);
        }
        try {
            TcpStream stream = new TcpStream(network, group, channel, peer);
            if (mustBind) {
                channel.bind(new InetSocketAddress(source, 0));
            }
            int ops = channel.connect(peer) ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT;
            stream.handler = handler;
            stream.key = stream.selector.register(channel, ops, stream);
            return stream;
        } catch (IOException e) {
            ChannelSelector.closeQuietly(channel);
            throw e instanceof ConnectException ? e : SocketErrors.ofAddress(e);
        }
    }

    static TcpStream accepted(NioNetwork network, ProgressGroup group, SocketChannel channel) throws IOException {
        try {
            TcpStream stream = new TcpStream(network, group, channel, (InetSocketAddress) channel.getRemoteAddress());
            stream.local = (InetSocketAddress) channel.getLocalAddress();
            stream.join(group);
            return stream;
        } catch (IOException e) {
            ChannelSelector.closeQuietly(channel);
            throw e;
        }
    }

    /** A peer whose host dies sends nothing, and an idle connection would otherwise never find out. */
    private void keepAlive() throws IOException {
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        int seconds = Math.clamp(TimeUnit.NANOSECONDS.toSeconds(network.keepAliveNanos()), 10, 7200);
        setIfSupported(ExtendedSocketOptions.TCP_KEEPIDLE, seconds);
        setIfSupported(ExtendedSocketOptions.TCP_KEEPINTERVAL, seconds / KEEP_ALIVE_PROBES);
        setIfSupported(ExtendedSocketOptions.TCP_KEEPCOUNT, KEEP_ALIVE_PROBES);
    }

    private void setIfSupported(SocketOption<Integer> option, int value) throws IOException {
        if (channel.supportedOptions().contains(option)) {
            channel.setOption(option, value);
        }
    }

    @Override
    public void serve(int readyOps) {
        if ((readyOps & SelectionKey.OP_READ) != 0 && wantRead && handler != null) {
            handler.onReadable();
        }
        if ((readyOps & (SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT)) != 0 && handler != null) {
            handler.onWritable();
        }
    }

    @Override
    public void setPolled(boolean polled) {
        this.polled = polled;
        updateInterest();
    }

    @Override
    public boolean finishConnect() throws IOException {
        try {
            if (!channel.finishConnect()) {
                return false;
            }
        } catch (IOException e) {
            throw SocketErrors.ofConnect(network.provider(), e, System.nanoTime() - openedAt);
        }
        local = (InetSocketAddress) channel.getLocalAddress();
        updateInterest();
        return true;
    }

    @Override
    public InetSocketAddress localAddress() {
        return requireNonNull(local);
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public int segmentBytes() {
        return HostInterfaces.segmentBytes(localAddress().getAddress(), remote.getAddress());
    }

    /** Each read takes the socket's lock and may send an ACK, which on loopback holds up the sender too. */
    @Override
    public boolean prefersLargeReads() {
        return true;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        return (int) noteRead(channel.read(into));
    }

    @Override
    public long read(ByteBuffer[] into) throws IOException {
        return noteRead(channel.read(into));
    }

    private long noteRead(long count) {
        if (count > 0) {
            selector.noteRead(this);
        }
        return count;
    }

    @Override
    public long write(ByteBuffer[] from, int count) throws IOException {
        return count == 1 ? channel.write(from[0]) : channel.write(from, 0, count);
    }

    /** Another provider's channel may copy the bytes in Java. */
    @Override
    public boolean writesInKernel() {
        return channel.getClass().getModule().equals(SocketChannel.class.getModule());
    }

    @Override
    public void wantWrite(boolean wanted) {
        if (wanted != wantWrite && key != null) {
            wantWrite = wanted;
            selector.countWriters(wanted ? 1 : -1);
            updateInterest();
        }
    }

    @Override
    public void ignoreInput() {
        wantRead = false;
        updateInterest();
    }

    private void updateInterest() {
        selector.setInterest(
                requireNonNull(key),
                (wantRead && !polled ? SelectionKey.OP_READ : 0) | (wantWrite ? SelectionKey.OP_WRITE : 0));
    }

    @Override
    public void setHandler(Handler handler) {
        this.handler = handler;
    }

    @Override
    public void leave() {
        if (key != null) {
            wantWrite(false);
            CarrierPinning.run(key::cancel);
            key = null;
            polled = false;
            handler = null;
            selector.forget(this);
        }
    }

    @Override
    public void join(ProgressGroup group) throws IOException {
        selector = network.selectorOf(group);
        key = selector.register(channel, SelectionKey.OP_READ, this);
    }

    @Override
    public void shutdownOutput() throws IOException {
        channel.shutdownOutput();
    }

    @Override
    public void close() {
        leave();
        ChannelSelector.closeQuietly(channel);
    }

    @Override
    public void reset() {
        try {
            channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        } catch (IOException e) {
            // It is closed or reset already.
        }
        close();
    }
}
