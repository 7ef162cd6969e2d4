package dev.verbena.uverbs.fault;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** A network of one group, whose one datagram port is a {@link LossyPort}. */
record LossyNetwork(Network real, LossyLink incoming, LossyLink outgoing) implements Network {
    @Override
    public List<ProgressGroup> groups() {
        return real.groups();
    }

    @Override
    public ByteStream connect(
            ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException {
        return real.connect(group, source, peer, handler);
    }

    @Override
    public Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable)
            throws IOException {
        return real.listen(group, address, backlog, onAcceptable);
    }

    @Override
    public DatagramPort bind(InetSocketAddress address) throws IOException {
        return new LossyPort(real.bind(address), groups().getFirst(), incoming, outgoing);
    }

    @Override
    public DatagramPort.Watch watch(ProgressGroup group, DatagramPort port, Runnable handler) throws IOException {
        return ((LossyPort) port).watch(real, handler);
    }
}
