package dev.verbena.soft.ib;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A network of one group whose only port is a {@link LoopbackPort}. */
final class LoopbackNetwork implements Network {
    private final Network network;
    private @Nullable LoopbackPort port;

    LoopbackNetwork(Network network) {
        this.network = network;
    }

    LoopbackPort port() {
        return requireNonNull(port);
    }

    @Override
    public List<ProgressGroup> groups() {
        return network.groups();
    }

    @Override
    public ByteStream connect(
            ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException {
        return network.connect(group, source, peer, handler);
    }

    @Override
    public Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable)
            throws IOException {
        return network.listen(group, address, backlog, onAcceptable);
    }

    @Override
    public DatagramPort bind(InetSocketAddress address) throws IOException {
        port = new LoopbackPort(network.bind(address), groups().getFirst());
        return port;
    }

    @Override
    public DatagramPort.Watch watch(ProgressGroup group, DatagramPort bound, Runnable handler) throws IOException {
        return port().watch(network, handler);
    }
}
