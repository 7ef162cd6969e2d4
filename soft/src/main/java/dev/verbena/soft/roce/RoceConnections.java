package dev.verbena.soft.roce;

import dev.verbena.soft.capture.Capture;
import dev.verbena.soft.engine.Departures;
import dev.verbena.soft.engine.InfinibandManager;
import dev.verbena.soft.engine.Keys;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.engine.QueuePairNumbers;
import dev.verbena.soft.engine.SoftDevice;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ServiceAddress;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.AgentHandle;
import dev.verbena.verbs.spi.DeviceFacts;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.spi.RouteHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The RoCE side of a software device. */
public final class RoceConnections implements InfinibandManager {
    private final Ports ports;
    private final Port port;
    private final DeviceOptions options;
    private final EventSink events;
    private final List<Station> stations = new ArrayList<>();
    private @Nullable Capture capture;
    private boolean closed;

    private RoceConnections(Ports ports, Port port, DeviceOptions options, EventSink events) {
        this.ports = ports;
        this.port = port;
        this.options = options;
        this.events = events;
    }

    /** What a device can do on an interface with the largest MTU. */
    public static DeviceFacts facts() {
        return facts(Packet.MAX_MTU);
    }

    private static DeviceFacts facts(int mtu) {
        Map<Limit, Long> limits = SoftDevice.limits();
        limits.put(Limit.CONNECT_DATA_BYTES, (long) CmRequest.PRIVATE_BYTES - IpService.HEADER_BYTES);
        limits.put(Limit.SERVICE_DATA_BYTES, (long) CmRequest.PRIVATE_BYTES);
        limits.put(Limit.ACCEPT_DATA_BYTES, (long) CmReply.PRIVATE_BYTES);
        limits.put(Limit.REJECT_DATA_BYTES, (long) Reason.PRIVATE_BYTES);
        limits.put(Limit.DATAGRAM_BYTES, (long) mtu);
        Set<Capability> capabilities = SoftDevice.capabilities();
        capabilities.addAll(List.of(
                Capability.IMMEDIATE_DATA,
                Capability.ATOMICS,
                Capability.DATAGRAMS,
                Capability.RETRIES,
                Capability.MANUAL_CONNECTION,
                Capability.SERVICE_IDS,
                Capability.MANAGEMENT_DATAGRAMS));
        return new DeviceFacts("roce", "soft-roce", Transport.ROCE, capabilities, limits);
    }

    /** A RoCE device on these groups, which it then owns. */
    public static SoftDevice openDevice(
            Ports ports,
            InetAddress address,
            DeviceOptions options,
            List<ProgressGroup> groups,
            Keys keys,
            EventSink events)
            throws IOException {
        RoceConnections connections = new RoceConnections(ports, ports.acquire(address, keys), options, events);
        try {
            connections.joinPort(groups, keys);
        } catch (IOException e) {
            connections.leavePort();
            throw e;
        }
        int mtu = Math.min(
                options.mtu().orElse(Packet.MAX_MTU), PathMtus.ofInterface(connections.port.socket.interfaceMtu()));
        return new SoftDevice(facts(mtu), groups, connections, keys, events);
    }

    private void joinPort(List<ProgressGroup> groups, Keys keys) throws IOException {
        capture = Capture.open(options);
        if (capture != null) {
            port.tap.add(capture);
        }
        for (ProgressGroup group : groups) {
            group.lock();
            try {
                stations.add(new Station(group, port, keys, options));
            } finally {
                group.unlock();
            }
        }
    }

    Station stationOf(SoftQueuePair queuePair) {
        return stations.get(queuePair.group().index());
    }

    DeviceOptions options() {
        return options;
    }

    EventSink events() {
        return events;
    }

    @Override
    public QueuePairNumbers queuePairNumbers() {
        return port.numbers;
    }

    @Override
    public PortAddress portAddress() {
        return PortAddress.of(port.local.host);
    }

    @Override
    public RouteHandle createRoute(PortAddress address) throws RdmaException {
        return port.routeTo(address, "Making an address handle for " + address + " failed");
    }

    @Override
    public void openDatagrams(SoftQueuePair queuePair) {
        queuePair.ready(QueuePair.State.READY_TO_SEND, Peer.NONE, new DatagramLink(queuePair, stationOf(queuePair)));
    }

    @Override
    public void modify(SoftQueuePair queuePair, QueuePair.State state, QueuePairAttributes attributes)
            throws RdmaException {
        if (queuePair.link() instanceof ReliableLink link) {
            queuePair.ready(state, queuePair.peer(), link);
            link.startSending(attributes.sendSequence().orElseThrow());
            return;
        }
        String summary = "Connecting queue pair " + queuePair.number() + " by hand failed";
        Route peer = port.routeTo(attributes.remotePort().orElseThrow(), summary);
        int most = stationOf(queuePair).pathMtu(peer);
        int mtu = attributes.pathMtu().orElse(most);
        if (mtu > most) {
            String fact = "The path MTU is to be " + mtu + ", and this end can use at most " + most + ".";
            throw Failure.of(Cause.MTU_MISMATCH, summary, fact)
                    .withAdvice("Give both queue pairs a path MTU of " + most + ".")
                    .toException();
        }
        QueuePairOptions sizes = queuePair.options();
        Path path = new Path(
                peer,
                attributes.remoteQueuePair().orElseThrow(),
                mtu,
                attributes.receiveSequence().orElseThrow(),
                sizes.outboundReadDepth(),
                sizes.inboundReadDepth());
        queuePair.ready(
                state,
                new Peer(port.local.port, peer.port, new byte[0], path.outboundReadDepth(), path.inboundReadDepth()),
                new ReliableLink(queuePair, stationOf(queuePair), path, null));
    }

    @Override
    public void connect(SoftQueuePair queuePair, InetSocketAddress peer, byte[] privateData, long timeout) {
        String summary = "Connecting to " + Addresses.format(peer) + " failed";
        long serviceId = IpService.idOf(peer.getPort());
        int localPort = port.directory.nextEphemeralPort();
        Dialer.dial(
                queuePair,
                stationOf(queuePair),
                new Dialer.Call(summary, serviceId, localPort, peer, privateData, timeout));
    }

    @Override
    public void connect(SoftQueuePair queuePair, ServiceAddress service, byte[] privateData, long timeout) {
        String summary = "Connecting to " + service + " failed";
        InetSocketAddress peer = new InetSocketAddress(service.host(), 0);
        Dialer.dial(
                queuePair,
                stationOf(queuePair),
                new Dialer.Call(summary, service.serviceId(), 0, peer, privateData, timeout));
    }

    @Override
    public ListenerHandle listen(Listener owner, int wanted, int backlog) throws RdmaException {
        RoceListener listener = new RoceListener(owner, this, stations.getFirst(), backlog);
        for (int tries = wanted == 0 ? Directory.EPHEMERAL_PORTS : 1; tries > 0; tries--) {
            int number = wanted == 0 ? port.directory.nextEphemeralPort() : wanted;
            if (listener.bind(IpService.idOf(number), number)) {
                return listener;
            }
        }
        throw taken(Addresses.format(new InetSocketAddress(port.local.host, wanted)));
    }

    @Override
    public ListenerHandle listenOnService(Listener owner, long serviceId, int backlog) throws RdmaException {
        RoceListener listener = new RoceListener(owner, this, stations.getFirst(), backlog);
        if (!listener.bind(serviceId, 0)) {
            throw taken(new ServiceAddress(port.local.host, serviceId).toString());
        }
        return listener;
    }

    private static RdmaException taken(String where) {
        return Failure.of(
                        Cause.ADDRESS_IN_USE,
                        "Listening on " + where + " failed",
                        "Another listener in this process has it.")
                .withAdvice("Check for a listener that was not closed, or choose another port.")
                .toException();
    }

    @Override
    public ManagementDatagram ask(InetAddress host, ManagementDatagram request, long timeout)
            throws RdmaException, InterruptedException {
        Station station = stations.getFirst();
        station.group.lock();
        try {
            if (closed) {
                throw Failures.closed("device");
            }
            return Question.ask(station, host, request, timeout);
        } finally {
            station.group.unlock();
        }
    }

    @Override
    public AgentHandle serve(int managementClass) throws RdmaException {
        return Agent.open(stations.getFirst(), managementClass);
    }

    /** Nothing is ever lent: every packet is a copy. */
    @Override
    public void returnLentMemory(ProgressGroup group) {}

    @Override
    public void close() {
        Station first = stations.getFirst();
        first.group.run(() -> {
            closed = true;
            port.directory.allOf(first).forEach(Recipient::abandon);
        });
        Departures.await(stations.stream().map(station -> station.group).toList());
        leavePort();
    }

    private void leavePort() {
        stations.forEach(station -> station.group.run(station::close));
        if (capture != null) {
            port.tap.remove(capture);
            capture.close();
        }
        ports.release(port);
    }
}
