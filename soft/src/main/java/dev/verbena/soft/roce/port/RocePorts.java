package dev.verbena.soft.roce.port;

import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;

/** The RoCE ports of one process. An address has one socket, so the devices that are open there share it. */
public final class RocePorts {

    private final ProgressLock lock = new ProgressLock();

    private final Map<InetAddress, RocePort> open = new HashMap<>();
    private final PathMtuCache pathMtuCache = new PathMtuCache(System::nanoTime);

    private final Map<RocePort, Integer> users = new HashMap<>();
    private final RoceAdapters adapters;

    /** The ports of a network that is not the host's. */
    public RocePorts() {
        this(RoceAdapters.NONE);
    }

    public RocePorts(RoceAdapters adapters) {
        this.adapters = adapters;
    }

    public RocePort acquire(Network network, InetAddress address, RandomKeys keys) throws IOException {
        try (var _ = lock.hold()) {
            RocePort port = open.get(address);
            if (port == null) {
                port = new RocePort(bind(network, address), keys, pathMtuCache, adapters);
                open.put(address, port);
            }
            users.merge(port, 1, Integer::sum);
            return port;
        }
    }

    /** Marks an acquired port's packets until {@link #releaseTrafficClass}. It fails if they have another class. */
    public void claimTrafficClass(RocePort port, int trafficClass) throws IOException {
        try (var _ = lock.hold()) {
            port.sharedTrafficClass.claim(trafficClass);
        }
    }

    public void releaseTrafficClass(RocePort port) {
        try (var _ = lock.hold()) {
            port.sharedTrafficClass.release();
        }
    }

    public void release(RocePort port) {
        try (var _ = lock.hold()) {
            if (users.merge(port, -1, Integer::sum) == 0) {
                users.remove(port);
                open.remove(port.local().host);
                port.socket.close();
            }
        }
    }

    private static DatagramPort bind(Network network, InetAddress address) throws IOException {
        String summary = "Opening a RoCE device at " + Addresses.format(address) + " failed";
        if (!RocePort.isOneHost(address)) {
            throw Failure.of(
                            Cause.BAD_ADDRESS_CONFIG,
                            summary,
                            "RoCE's checksum covers both IP addresses, so a device needs one address of its own.")
                    .withAdvice("Check 'ip address', and name one of this host's addresses.")
                    .toException();
        }
        try {
            return network.bind(new InetSocketAddress(address, AddressVector.UDP_PORT));
        } catch (BindException e) {
            throw Failure.of(
                            Cause.ADDRESS_IN_USE,
                            summary,
                            "RoCE needs UDP port 4791, and the system said: " + e.getMessage() + ".",
                            "Another process holds it at this address, or Linux's rxe holds it at every address.")
                    .withAdvice(
                            "Check who has it with 'ss -ulpn sport = 4791'. Give each process an address of its own,"
                                    + " such as 127.0.0.2. If no process is shown, it is rxe: use that through the ibverbs"
                                    + " provider, or run in another network namespace, or 'rmmod rdma_rxe'.")
                    .toException();
        }
    }
}
