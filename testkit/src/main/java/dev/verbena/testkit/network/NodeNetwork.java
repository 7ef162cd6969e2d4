package dev.verbena.testkit.network;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** One device's access to the network in memory, from its node. */
record NodeNetwork(Node node, List<MemoryGroup> memoryGroups) implements Network {
    @Override
    public List<ProgressGroup> groups() {
        return List.copyOf(memoryGroups);
    }

    @Override
    public ByteStream connect(
            ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException {
        MemoryStream stream = MemoryStream.connect(node, peer);
        stream.setHandler(handler);
        stream.join(group);
        stream.wantWrite(true);
        return stream;
    }

    @Override
    public Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable)
            throws IOException {
        return new MemoryAcceptor(node, memoryGroups.get(group.index()), address, onAcceptable);
    }

    @Override
    public DatagramPort bind(InetSocketAddress address) throws IOException {
        return new MemoryPort(node, address);
    }

    @Override
    public DatagramPort.Watch watch(ProgressGroup group, DatagramPort port, Runnable handler) {
        return ((MemoryPort) port).watch(memoryGroups.get(group.index()), handler);
    }
}
