package dev.verbena.soft.io.linux;

import dev.verbena.soft.loop.GroupStarter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;

/** A device's UDP sockets, with an epoll instance and a thread for each progress group. It has no byte streams. */
public final class LinuxNetwork implements Network {
    private final List<EpollMultiplexer> multiplexers;
    private final List<ProgressGroup> groups;

    private LinuxNetwork(List<EpollMultiplexer> multiplexers) {
        this.multiplexers = multiplexers;
        groups = multiplexers.stream()
                .<ProgressGroup>map(EpollMultiplexer::group)
                .toList();
    }

    /**
     * Never asks for native access that the application has not granted, because the JVM would print a warning. The
     * constants and structs of this package are those of the two architectures named here.
     */
    public static boolean isUsable() {
        return LinuxNetwork.class.getModule().isNativeAccessEnabled()
                && "Linux".equals(System.getProperty("os.name"))
                && Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"));
    }

    /** Starts the groups, which the caller closes. */
    public static LinuxNetwork open(int groupCount) throws IOException {
        return open(groupCount, true);
    }

    /** Starts one group that never spins, for a device whose programs are other processes that need the cores. */
    public static LinuxNetwork openWithoutPolling() throws IOException {
        return open(1, false);
    }

    private static LinuxNetwork open(int groupCount, boolean polls) throws IOException {
        return new LinuxNetwork(
                GroupStarter.start(groupCount, index -> new EpollMultiplexer(index, polls), EpollMultiplexer::group));
    }

    @Override
    public List<ProgressGroup> groups() {
        return groups;
    }

    @Override
    public ByteStream connect(
            ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler) {
        throw new UnsupportedOperationException("This network has only UDP");
    }

    @Override
    public Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable) {
        throw new UnsupportedOperationException("This network has only UDP");
    }

    @Override
    public DatagramPort bind(InetSocketAddress address) throws IOException {
        return LinuxUdpPort.bind(address);
    }

    @Override
    public DatagramPort.Watch watch(ProgressGroup group, DatagramPort port, Runnable handler) throws IOException {
        return multiplexers.get(group.index()).watch(((LinuxUdpPort) port).descriptor(), handler);
    }

    /** Has the group run the handler while a descriptor is readable, until the group closes. Needs the group's lock. */
    public void watch(ProgressGroup group, int descriptor, Runnable handler) throws IOException {
        multiplexers.get(group.index()).watch(descriptor, handler);
    }
}
