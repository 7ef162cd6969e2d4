package dev.verbena.soft.roce;

import dev.verbena.soft.capture.PcapWriter;
import dev.verbena.soft.engine.InfinibandTransport;
import dev.verbena.soft.engine.QueuePairNumbers;
import dev.verbena.soft.engine.SoftDevice;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.loop.LingeringCloses;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.cm.CmActiveOpen;
import dev.verbena.soft.roce.cm.CmListener;
import dev.verbena.soft.roce.mad.MadAgent;
import dev.verbena.soft.roce.mad.MadRequest;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.PacketHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.port.RocePort;
import dev.verbena.soft.roce.port.RocePorts;
import dev.verbena.soft.roce.rc.RcAttributes;
import dev.verbena.soft.roce.rc.RcConnection;
import dev.verbena.soft.roce.ud.UdTransport;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.soft.roce.wire.CmRep;
import dev.verbena.soft.roce.wire.CmReq;
import dev.verbena.soft.roce.wire.CmaHeader;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.soft.roce.wire.RocePacket;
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
import dev.verbena.verbs.spi.AddressVectorHandle;
import dev.verbena.verbs.spi.AgentHandle;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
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

/** The RoCE side of a software device: its port, and a worker on that port for each progress group. */
public final class RoceTransport implements InfinibandTransport {
    private final RocePorts ports;
    private final RocePort port;
    private final DeviceOptions options;
    private final EventSink events;
    private final List<PortWorker> workers = new ArrayList<>();
    private @Nullable PcapWriter capture;
    private boolean hasTrafficClass;
    private boolean closed;

    private RoceTransport(RocePorts ports, RocePort port, DeviceOptions options, EventSink events) {
        this.ports = ports;
        this.port = port;
        this.options = options;
        this.events = events;
    }

    /** What a device can do on an interface with the largest MTU. */
    public static DeviceAttributes facts() {
        return facts(RocePacket.MAX_MTU);
    }

    private static DeviceAttributes facts(int mtu) {
        Map<Limit, Long> limits = SoftDevice.limits();
        limits.put(Limit.CONNECT_DATA_BYTES, (long) CmReq.PRIVATE_BYTES - CmaHeader.HEADER_BYTES);
        limits.put(Limit.SERVICE_DATA_BYTES, (long) CmReq.PRIVATE_BYTES);
        limits.put(Limit.ACCEPT_DATA_BYTES, (long) CmRep.PRIVATE_BYTES);
        limits.put(Limit.REJECT_DATA_BYTES, (long) CmRej.PRIVATE_BYTES);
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
        return new DeviceAttributes("roce", "soft-roce", Transport.ROCE, capabilities, limits);
    }

    /** A RoCE device on these groups, which it then owns. */
    public static SoftDevice openDevice(
            RocePorts ports,
            InetAddress address,
            DeviceOptions options,
            Network network,
            RandomKeys keys,
            EventSink events)
            throws IOException {
        RoceTransport transport = open(ports, address, options, network, keys, events);
        return new SoftDevice(facts(transport.activeMtu()), network.groups(), transport, keys, events);
    }

    /** Binds the port, with a worker for each of the network's groups. */
    public static RoceTransport open(
            RocePorts ports,
            InetAddress address,
            DeviceOptions options,
            Network network,
            RandomKeys keys,
            EventSink events)
            throws IOException {
        RoceTransport transport = new RoceTransport(ports, ports.acquire(network, address, keys), options, events);
        try {
            transport.joinPort(network, keys);
        } catch (IOException e) {
            transport.leavePort();
            throw e;
        }
        return transport;
    }

    /** The largest path MTU that the options and the interface allow. */
    public int activeMtu() {
        return Math.min(options.mtu().orElse(RocePacket.MAX_MTU), PathMtus.ofInterface(port.interfaceMtu()));
    }

    public PortWorker firstWorker() {
        return workers.getFirst();
    }

    public AddressVector routeTo(byte[] gid, String summary) throws RdmaException {
        return port.routeTo(gid, summary);
    }

    private void joinPort(Network network, RandomKeys keys) throws IOException {
        if (options.trafficClass().isPresent()) {
            ports.claimTrafficClass(port, options.trafficClass().getAsInt());
            hasTrafficClass = true;
        }
        capture = PcapWriter.open(options);
        if (capture != null) {
            port.addCapture(capture);
        }
        for (ProgressGroup group : network.groups()) {
            group.lock();
            try {
                workers.add(new PortWorker(network, group, port, keys, options));
            } finally {
                group.unlock();
            }
        }
    }

    private PortWorker workerOf(SoftQueuePair queuePair) {
        return workers.get(queuePair.group().index());
    }

    @Override
    public QueuePairNumbers queuePairNumbers() {
        return port.numbers();
    }

    @Override
    public PortAddress portAddress() {
        return PortAddress.of(port.local().host);
    }

    @Override
    public AddressVectorHandle createRoute(PortAddress address) throws RdmaException {
        return port.routeTo(address, "Making an address handle for " + address + " failed");
    }

    @Override
    public void openDatagrams(SoftQueuePair queuePair) {
        queuePair.useDatagrams(new UdTransport(queuePair, workerOf(queuePair)));
    }

    @Override
    public void modify(SoftQueuePair queuePair, QueuePair.State state, QueuePairAttributes attributes)
            throws RdmaException {
        if (queuePair.transport() instanceof RcConnection connection) {
            queuePair.established(queuePair.peer(), connection);
            connection.startSending(attributes.sendSequence().orElseThrow());
            return;
        }
        String summary = "Connecting queue pair " + queuePair.number() + " by hand failed";
        AddressVector peer = port.routeTo(attributes.remotePort().orElseThrow(), summary);
        int most = workerOf(queuePair).pathMtu(peer);
        int mtu = attributes.pathMtu().orElse(most);
        if (mtu > most) {
            String fact = "The path MTU is to be " + mtu + ", and this end can use at most " + most + ".";
            throw Failure.of(Cause.MTU_MISMATCH, summary, fact)
                    .withAdvice("Give both queue pairs a path MTU of " + most + ".")
                    .toException();
        }
        QueuePairOptions sizes = queuePair.options();
        RcAttributes path = new RcAttributes(
                peer,
                attributes.remoteQueuePair().orElseThrow(),
                mtu,
                attributes.receiveSequence().orElseThrow(),
                sizes.outboundReadDepth(),
                sizes.inboundReadDepth());
        queuePair.readyToReceive(
                new ConnectionParameters(
                        port.local().port, peer.port, new byte[0], path.outboundReadDepth(), path.inboundReadDepth()),
                new RcConnection(queuePair, workerOf(queuePair), path, null));
    }

    @Override
    public void connect(SoftQueuePair queuePair, InetSocketAddress peer, byte[] privateData, long timeout) {
        String summary = "Connecting to " + Addresses.format(peer) + " failed";
        long serviceId = CmaHeader.idOf(peer.getPort());
        int localPort = port.madDemux().nextEphemeralPort();
        CmActiveOpen.start(
                queuePair,
                workerOf(queuePair),
                new CmActiveOpen.ConnectRequest(summary, serviceId, localPort, peer, privateData, timeout));
    }

    @Override
    public void connect(SoftQueuePair queuePair, ServiceAddress service, byte[] privateData, long timeout) {
        String summary = "Connecting to " + service + " failed";
        InetSocketAddress peer = new InetSocketAddress(service.host(), 0);
        CmActiveOpen.start(
                queuePair,
                workerOf(queuePair),
                new CmActiveOpen.ConnectRequest(summary, service.serviceId(), 0, peer, privateData, timeout));
    }

    @Override
    public ListenerHandle listen(Listener owner, int wanted, int backlog) throws RdmaException {
        CmListener listener = new CmListener(owner, workers, options, events, backlog);
        for (int tries = wanted == 0 ? MadDemux.EPHEMERAL_PORTS : 1; tries > 0; tries--) {
            int number = wanted == 0 ? port.madDemux().nextEphemeralPort() : wanted;
            if (listener.bind(CmaHeader.idOf(number), number)) {
                return listener;
            }
        }
        throw taken(Addresses.format(new InetSocketAddress(port.local().host, wanted)));
    }

    @Override
    public ListenerHandle listenOnService(Listener owner, long serviceId, int backlog) throws RdmaException {
        CmListener listener = new CmListener(owner, workers, options, events, backlog);
        if (!listener.bind(serviceId, 0)) {
            throw taken(new ServiceAddress(port.local().host, serviceId).toString());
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
        PortWorker worker = workers.getFirst();
        worker.group().lock();
        try {
            if (closed) {
                throw Failures.closed("device");
            }
            return MadRequest.ask(worker, host, request, timeout);
        } finally {
            worker.group().unlock();
        }
    }

    @Override
    public AgentHandle serve(int managementClass) throws RdmaException {
        return MadAgent.open(workers.getFirst(), managementClass);
    }

    /** Nothing is ever lent: every packet is a copy. */
    @Override
    public void returnLentMemory(ProgressGroup group) {}

    @Override
    public void close() {
        PortWorker first = workers.getFirst();
        first.group().run(() -> {
            closed = true;
            port.madDemux().allOf(first).forEach(PacketHandler::abandon);
        });
        LingeringCloses.await(workers.stream().map(worker -> worker.group()).toList());
        leavePort();
    }

    private void leavePort() {
        workers.forEach(worker -> worker.group().run(worker::close));
        if (capture != null) {
            port.removeCapture(capture);
            capture.close();
        }
        if (hasTrafficClass) {
            ports.releaseTrafficClass(port);
        }
        ports.release(port);
    }
}
