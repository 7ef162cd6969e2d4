package dev.verbena.testkit.network;

import dev.verbena.soft.iwarp.IwarpTransport;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.roce.RoceTransport;
import dev.verbena.soft.roce.port.RocePorts;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.EventSink;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One host's place on the network: whether it can be reached, and what becomes of the packets that it sends. */
public final class Node {
    /** What becomes of one packet. */
    public enum Fate {
        ARRIVES,
        LOST,
        DELAYED,
        DOUBLED,
        OVERTAKEN,
        DAMAGED
    }

    /** The host above the node. */
    public interface Owner {
        /** Opens one more device on the host. */
        DeviceHandle open(DeviceOptions options, EventSink events) throws RdmaException;

        /** Called under the network's lock. */
        Fate nextPacket();

        /** A progress thread met an error, and carries on. */
        void crashed(Throwable error);
    }

    static final long DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** How long a packet that is to be overtaken waits for another to do so. */
    static final long OVERTAKING_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    final MemoryNetwork network;
    final Owner owner;
    private final InetAddress address;
    private final RocePorts rocePorts;
    private int lastPort = 40_000;
    private boolean up = true;
    private boolean dead;

    /** A delayed packet holds up those behind it. */
    long busyUntil;

    Node(MemoryNetwork network, InetAddress address, Owner owner) {
        this.network = network;
        this.address = address;
        this.owner = owner;
        rocePorts = new RocePorts();
    }

    public InetAddress address() {
        return address;
    }

    /** The real device of a transport, on this node. */
    public DeviceHandle openDevice(Transport transport, DeviceOptions options, RandomKeys keys, EventSink events)
            throws RdmaException {
        List<MemoryGroup> groups = new ArrayList<>();
        try {
            for (int index = 0; index < options.progressGroups(); index++) {
                groups.add(MemoryGroup.start(this, index));
            }
            NodeNetwork access = new NodeNetwork(this, groups);
            return transport == Transport.ROCE
                    ? RoceTransport.openDevice(rocePorts, address, options, access, keys, events)
                    : IwarpTransport.openDevice(address, options, access, keys, events);
        } catch (UnsupportedOperationException e) {
            groups.forEach(ProgressGroup::close);
            throw e;
        } catch (IOException e) {
            groups.forEach(ProgressGroup::close);
            throw e instanceof RdmaException named
                    ? named
                    : Failure.of(Cause.NO_DEVICE, "Opening a device on the fabric failed", e.getMessage() + ".")
                            .toException();
        }
    }

    boolean isDead() {
        return dead;
    }

    boolean isUp() {
        return up;
    }

    /** While it is down, datagrams are lost and streams stand still. Returns whether that is a change. */
    public boolean setUp(boolean up) {
        synchronized (network) {
            boolean changed = this.up != up;
            this.up = up;
            network.streams.forEach(MemoryStream::signal);
            network.acceptors.values().forEach(MemoryAcceptor::signal);
            return changed;
        }
    }

    /** As when a process dies: its kernel resets its streams, and nothing answers its datagrams. */
    public void cutOff() {
        synchronized (network) {
            up = false;
            dead = true;
            List.copyOf(network.streams).stream()
                    .filter(stream -> stream.node.equals(this))
                    .forEach(MemoryStream::reset);
            network.acceptors.keySet().removeIf(local -> local.getAddress().equals(address));
        }
    }

    InetSocketAddress freePort() {
        InetSocketAddress local;
        do {
            lastPort = lastPort == 65_535 ? 40_000 : lastPort + 1;
            local = new InetSocketAddress(address, lastPort);
        } while (network.acceptors.containsKey(local));
        return local;
    }

    /** The last byte is mostly a checksum's, and never a length whose damage would only stall the stream. */
    static void damage(byte[] packet) {
        packet[packet.length - 1] ^= 0x10;
    }
}
