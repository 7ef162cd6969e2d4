package dev.verbena.soft.sim;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** One device's access to the simulation. */
record SimulatedNetwork(Simulation simulation, List<SimulatedGroup> simulatedGroups) implements Network {
    @Override
    public List<ProgressGroup> groups() {
        return List.copyOf(simulatedGroups);
    }

    @Override
    public ByteStream connect(
            ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException {
        SimulatedStream stream = simulation.connect(source, peer);
        stream.join(group);
        stream.setHandler(handler);
        stream.wantWrite(true);
        return stream;
    }

    @Override
    public Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable)
            throws IOException {
        return new SimulatedAcceptor(simulation, simulatedGroups.get(group.index()), address, onAcceptable);
    }

    @Override
    public DatagramPort bind(InetSocketAddress address) throws IOException {
        return simulation.datagrams().bind(address);
    }

    @Override
    public DatagramPort.Watch watch(ProgressGroup group, DatagramPort port, Runnable handler) {
        return ((SimulatedPort) port).watch(simulatedGroups.get(group.index()), handler);
    }
}
