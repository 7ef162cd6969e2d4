package dev.verbena.soft.roce;

import dev.verbena.soft.engine.DatagramPort;
import dev.verbena.soft.engine.Keys;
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
public final class Ports {
    /** Binds a UDP port, on a real network or a simulated one. */
    public interface Binder {
        DatagramPort bind(InetSocketAddress address) throws IOException;
    }

    private final ProgressLock lock = new ProgressLock();
    private final Binder binder;
    private final Map<InetAddress, Port> open = new HashMap<>();
    private final LearnedMtus learnedMtus = new LearnedMtus(System::nanoTime);

    public Ports(Binder binder) {
        this.binder = binder;
    }

    Port acquire(InetAddress address, Keys keys) throws IOException {
        try (var _ = lock.hold()) {
            Port port = open.get(address);
            if (port == null) {
                port = new Port(bind(address), keys, learnedMtus);
                open.put(address, port);
            }
            port.users++;
            return port;
        }
    }

    void release(Port port) {
        try (var _ = lock.hold()) {
            if (--port.users == 0) {
                open.remove(port.local.host);
                port.socket.close();
            }
        }
    }

    private DatagramPort bind(InetAddress address) throws IOException {
        String summary = "Opening a RoCE device at " + Addresses.format(address) + " failed";
        if (!Port.isOneHost(address)) {
            throw Failure.of(
                            Cause.BAD_ADDRESS_CONFIG,
                            summary,
                            "RoCE's checksum covers both IP addresses, so a device needs one address of its own.")
                    .withAdvice("Check 'ip address', and name one of this host's addresses.")
                    .toException();
        }
        try {
            return binder.bind(new InetSocketAddress(address, Route.UDP_PORT));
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
