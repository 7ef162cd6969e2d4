package dev.verbena.soft;

import dev.verbena.soft.io.linux.LinuxNetwork;
import dev.verbena.soft.io.nio.HostInterfaces;
import dev.verbena.soft.roce.RoceTransport;
import dev.verbena.soft.roce.port.RoceAdapters;
import dev.verbena.soft.roce.port.RocePorts;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import dev.verbena.verbs.support.SelectorProviders;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.List;

/** RoCEv2 over UDP sockets: Linux's own with native access, and otherwise the JDK's. */
public final class RoceProvider implements Provider {
    private static final RocePorts PORTS = new RocePorts(RoceAdapters.ofThisHost());

    /** Decided once, because the devices at an address share its socket. */
    private static final boolean LINUX_CALLS =
            LinuxNetwork.isUsable() && !"false".equals(System.getProperty("verbena.roce.native"));

    /** For the service loader. */
    public RoceProvider() {}

    @Override
    public String name() {
        return RoceTransport.facts().provider();
    }

    /** Below iWARP, which needs no fixed port, so this provider is used only when it is named. */
    @Override
    public int rank() {
        return 0;
    }

    @Override
    public boolean serves(InetAddress address) {
        return true;
    }

    /** A peer on this host already holds port 4791 at its address, so the client takes another loopback address. */
    @Override
    public InetAddress addressToward(InetAddress peer, InetAddress routed) {
        boolean onThisHost = peer.isLoopbackAddress() || peer.equals(routed);
        return onThisHost && peer instanceof Inet4Address
                ? HostInterfaces.anyLoopback(SelectorProviders.get()).orElse(routed)
                : routed;
    }

    @Override
    public Report report() {
        return new Report(
                "RoCEv2 in software, over UDP port 4791 at any local address, "
                        + (LINUX_CALLS ? "in batches on native sockets" : "on the JDK's sockets"),
                List.of(RoceTransport.facts()),
                List.of());
    }

    @Override
    public DeviceHandle open(InetAddress address, DeviceOptions options, EventSink events) throws RdmaException {
        SocketDevices.Maker maker =
                (network, keys) -> RoceTransport.openDevice(PORTS, address, options, network, keys, events);
        return LINUX_CALLS
                ? SocketDevices.open(address, _ -> LinuxNetwork.open(options.progressGroups()), maker)
                : SocketDevices.open(address, options, maker);
    }
}
