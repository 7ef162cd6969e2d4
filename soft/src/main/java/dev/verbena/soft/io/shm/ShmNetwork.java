package dev.verbena.soft.io.shm;

import dev.verbena.soft.io.nio.ChannelSelector;
import dev.verbena.soft.io.nio.HostInterfaces;
import dev.verbena.soft.loop.GroupStarter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.net.NetworkException;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A device's streams in shared memory, with a selector and a thread for each progress group. */
public final class ShmNetwork implements Network {
    private static final int LISTEN_TRIES = 8;

    private final SelectorProvider provider;
    private final PortSpace space;
    private final List<ShmSelector> selectors;
    private final List<ProgressGroup> groups;
    private final KnownListeners knownListeners = new KnownListeners();

    private ShmNetwork(SelectorProvider provider, PortSpace space, List<ShmSelector> selectors) {
        this.provider = provider;
        this.space = space;
        this.selectors = selectors;
        groups = selectors.stream().<ProgressGroup>map(ShmSelector::group).toList();
    }

    /** Starts the groups, which the caller closes. The sockets and rings are made in the directory. */
    public static ShmNetwork open(SelectorProvider provider, int groupCount, Path directory) throws IOException {
        PortSpace space = PortSpace.open(provider, directory);
        return new ShmNetwork(
                provider,
                space,
                GroupStarter.start(groupCount, index -> new ShmSelector(provider, index), ShmSelector::group));
    }

    PortSpace space() {
        return space;
    }

    ShmSelector selectorOf(ProgressGroup group) {
        return selectors.get(group.index());
    }

    @Override
    public List<ProgressGroup> groups() {
        return groups;
    }

    @Override
    public String streamName() {
        return "shm";
    }

    @Override
    public ByteStream connect(
            ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException {
        checkLocal(peer.getAddress());
        // As with TCP, a call to the wildcard goes to loopback.
        InetAddress host = peer.getAddress().isAnyLocalAddress()
                ? InetAddress.ofLiteral(peer.getAddress() instanceof Inet4Address ? "127.0.0.1" : "::1")
                : peer.getAddress();
        ShmHello hello = new ShmHello(
                space.namespace(),
                PortSpace.randomId(),
                new InetSocketAddress(source.isAnyLocalAddress() ? host : source, ClientPorts.propose()),
                new InetSocketAddress(host, peer.getPort()));
        Path known = knownListeners.get(hello.destination());
        if (known != null) {
            // Another user can take the name of a socket that has been removed.
            SocketChannel channel = space.isOurs(known) ? call(known) : null;
            if (channel != null) {
                return ShmStream.connect(this, group, channel, hello, known, handler);
            }
            knownListeners.remove(hello.destination());
        }
        for (Path listener : space.listenersFor(hello.destination())) {
            SocketChannel channel = call(listener);
            if (channel != null) {
                knownListeners.put(hello.destination(), listener);
                return ShmStream.connect(this, group, channel, hello, listener, handler);
            }
        }
        throw ShmErrors.refused("Nothing listens on that port in shared memory.");
    }

    private void checkLocal(InetAddress peer) throws NetworkException {
        if (peer instanceof Inet4Address && peer.isLoopbackAddress()) {
            return;
        }
        try {
            HostInterfaces.checkLocal(provider, peer);
        } catch (BindException e) {
            throw ShmErrors.otherHost(peer);
        } catch (IOException e) {
            throw ShmErrors.noSocket(e);
        }
    }

    /** Returns null if that listener is dead. A Unix socket connects at once or not at all. */
    private @Nullable SocketChannel call(Path listener) throws NetworkException {
        SocketChannel channel;
        try {
            channel = space.openSocket();
        } catch (IOException e) {
            throw ShmErrors.noSocket(e);
        }
        try {
            channel.connect(UnixDomainSocketAddress.of(listener));
            return channel;
        } catch (IOException e) {
            ChannelSelector.closeQuietly(channel);
            if (e instanceof ConnectException || !Files.exists(listener)) {
                return null;
            }
            throw ShmErrors.acceptQueueFull(e);
        }
    }

    @Override
    public Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable)
            throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                return ShmAcceptor.open(this, group, openServerSocket(), address, onAcceptable);
            } catch (NoSuchFileException e) {
                if (tries == LISTEN_TRIES) {
                    throw ShmErrors.ofDirectory(space, "Making the listener's socket", e);
                }
            }
        }
    }

    private ServerSocketChannel openServerSocket() throws NetworkException {
        try {
            return provider.openServerSocketChannel(StandardProtocolFamily.UNIX);
        } catch (IOException e) {
            throw ShmErrors.noSocket(e);
        }
    }

    @Override
    public DatagramPort bind(InetSocketAddress address) {
        throw new UnsupportedOperationException("Shared memory carries no datagrams");
    }

    @Override
    public DatagramPort.Watch watch(ProgressGroup group, DatagramPort port, Runnable handler) {
        throw new UnsupportedOperationException("Shared memory carries no datagrams");
    }
}
