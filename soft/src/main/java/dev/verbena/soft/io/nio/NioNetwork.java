package dev.verbena.soft.io.nio;

import dev.verbena.soft.loop.GroupStarter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;

/** A device's TCP and UDP sockets, with a selector and a thread for each progress group. */
public final class NioNetwork implements Network {
    private final SelectorProvider provider;
    private final List<NioSelector> selectors;
    private final List<ProgressGroup> groups;
    private final long keepAliveNanos;
    private final int trafficClass;

    private NioNetwork(SelectorProvider provider, List<NioSelector> selectors, long keepAliveNanos, int trafficClass) {
        this.provider = provider;
        this.selectors = selectors;
        this.keepAliveNanos = keepAliveNanos;
        this.trafficClass = trafficClass;
        groups = selectors.stream().<ProgressGroup>map(NioSelector::group).toList();
    }

    /** Starts the groups, which the caller closes. TCP sends keep-alive probes after {@code keepAliveNanos} idle. */
    public static NioNetwork open(SelectorProvider provider, int groupCount, long keepAliveNanos, int trafficClass)
            throws IOException {
        return new NioNetwork(
                provider,
                GroupStarter.start(groupCount, index -> new NioSelector(provider, index), NioSelector::group),
                keepAliveNanos,
                trafficClass);
    }

    SelectorProvider provider() {
        return provider;
    }

    long keepAliveNanos() {
        return keepAliveNanos;
    }

    NioSelector selectorOf(ProgressGroup group) {
        return selectors.get(group.index());
    }

    @Override
    public List<ProgressGroup> groups() {
        return groups;
    }

    @Override
    public int streamTrafficClass() {
        return trafficClass;
    }

    @Override
    public ByteStream connect(
            ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException {
        return TcpStream.connect(this, group, source, peer, handler);
    }

    @Override
    public Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable)
            throws IOException {
        return TcpAcceptor.open(this, group, address, backlog, onAcceptable);
    }

    @Override
    public DatagramPort bind(InetSocketAddress address) throws IOException {
        return UdpPort.bind(provider, address);
    }

    @Override
    public DatagramPort.Watch watch(ProgressGroup group, DatagramPort port, Runnable handler) throws IOException {
        return ((UdpPort) port).watch(selectorOf(group), handler);
    }
}
