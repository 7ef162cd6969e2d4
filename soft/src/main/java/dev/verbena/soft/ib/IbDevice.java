package dev.verbena.soft.ib;

import dev.verbena.soft.engine.SoftDevice;
import dev.verbena.soft.io.linux.LinuxNetwork;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.RoceTransport;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.port.RocePorts;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A software RoCE device with one port and one progress group. */
public final class IbDevice implements AutoCloseable {
    public static final int PORT_NUM = 1;
    public static final int MAX_QP = 1 << 14;
    public static final int MAX_QP_WR = 1 << 15;
    public static final int MAX_SGE = 32;
    public static final int MAX_INLINE_DATA = 1024;
    public static final int MAX_RD_ATOMIC = SoftDevice.MAX_READ_DEPTH;
    /** Regions and windows together. */
    public static final int MAX_MR = 1 << 18;

    public static final long MAX_MR_SIZE = 1L << 47;
    public static final long MAX_MSG_SIZE = 1L << 31;

    private final Network network;
    private final ProgressGroup group;
    private final RoceTransport transport;
    private final LoopbackPort port;
    private final PortWorker worker;
    private final int activeMtu;
    private final KeyTable keys;
    private final BulkCopier copier = new BulkCopier();
    private final LatePostFlusher latePosts;
    private final Map<Integer, IbQp> queuePairs = new HashMap<>();
    private final List<Consumer<IbEvent>> eventHandlers = new ArrayList<>();

    /** How much more of the heap send queues may take. Programs must not be able to exhaust it. */
    private long heapBudget = Runtime.getRuntime().maxMemory() / 2;

    private IbMonitor monitor = new IbMonitor() {};

    private IbDevice(Network network, InetAddress address, DeviceOptions options, RandomKeys random)
            throws IOException {
        this.network = network;
        group = network.groups().getFirst();
        LoopbackNetwork loopback = new LoopbackNetwork(network);
        transport = RoceTransport.open(new RocePorts(), address, options, loopback, random, (_, _, _) -> {});
        port = loopback.port();
        worker = transport.firstWorker();
        activeMtu = transport.activeMtu();
        keys = new KeyTable(random);
        latePosts = new LatePostFlusher(group);
    }

    /** Opens the device on Linux's sockets, and starts its thread. The options give the capture and the MTU. Needs no lock. */
    public static IbDevice open(InetAddress address, DeviceOptions options) throws IOException {
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        return open(LinuxNetwork.openWithoutPolling(), address, options, new RandomKeys(secret));
    }

    /** Opens the device on a network with one group, which it then owns. Needs no lock. */
    public static IbDevice open(Network network, InetAddress address, DeviceOptions options, RandomKeys keys)
            throws IOException {
        try {
            return new IbDevice(network, address, options, keys);
        } catch (IOException | RuntimeException | Error e) {
            network.groups().forEach(ProgressGroup::close);
            throw e;
        }
    }

    /** Has the group's thread run the handler, under the lock, while the descriptor is readable. Needs no lock. */
    public void watch(int descriptor, Runnable handler) throws IOException {
        group.lock();
        try {
            ((LinuxNetwork) network).watch(group, descriptor, handler);
        } finally {
            group.unlock();
        }
    }

    /** For its lock, timers and clock. Needs no lock. */
    public ProgressGroup group() {
        return group;
    }

    /** For a connection manager: the port's MADs, routes and path MTUs. */
    public PortWorker worker() {
        return worker;
    }

    public InetAddress address() {
        return worker.local().host;
    }

    /** The only GID, at index 0. */
    public byte[] gid() {
        return transport.portAddress().gid();
    }

    public long nodeGuid() {
        return worker.guid();
    }

    /** In bytes. */
    public int activeMtu() {
        return activeMtu;
    }

    public boolean isPortActive() {
        return port.isActive();
    }

    /** While the port is down, every packet is lost. A change raises PORT_ERR or PORT_ACTIVE. */
    public void setPortActive(boolean active) {
        if (active != port.isActive()) {
            port.setActive(active);
            List.copyOf(eventHandlers)
                    .forEach(handler -> handler.accept(active ? IbEvent.PORT_ACTIVE : IbEvent.PORT_ERR));
        }
    }

    /** Delivers the packets for our own address now, and not after the group's next look at its descriptors. */
    public void deliverLoopback() {
        port.deliver();
    }

    /** Adds a handler of the port's events. */
    public void addEventHandler(Consumer<IbEvent> handler) {
        eventHandlers.add(handler);
    }

    public void removeEventHandler(Consumer<IbEvent> handler) {
        eventHandlers.remove(handler);
    }

    public void setMonitor(IbMonitor monitor) {
        this.monitor = monitor;
    }

    public void setPacketFilter(IbPacketFilter filter) {
        port.setFilter(filter);
    }

    /** Reports name the process as the owner of the domain and of all that is in it. */
    public IbPd allocPd(int pid) {
        return new IbPd(this, pid);
    }

    /** The event handler takes CQ_ERR. */
    public IbCq createCq(IbCq.Sink sink, Consumer<IbEvent> eventHandler) {
        return new IbCq(this, sink, eventHandler);
    }

    public @Nullable IbQp findQp(int qpNum) {
        return queuePairs.get(qpNum);
    }

    /** The counters, by the names that the Java API gives them. Needs no lock. */
    public Map<String, Long> readCounters() {
        Map<String, Long> totals = new LinkedHashMap<>();
        group.run(() -> group.counters().addTo(totals));
        return totals;
    }

    /** Ends the group's thread. The caller must not hold the lock. */
    @Override
    public void close() {
        group.run(() -> List.copyOf(queuePairs.values()).forEach(IbQp::destroy));
        transport.close();
        group.close();
    }

    IbQp addQp(IbPd pd, IbQpInitAttr init) throws IbException {
        long heapBytes = IbSendQueue.heapBytes(init.cap());
        if (queuePairs.size() == MAX_QP) {
            throw new IbException(IbException.ENOMEM, "The device allows " + MAX_QP + " queue pairs.");
        }
        if (heapBytes > heapBudget) {
            throw new IbException(IbException.ENOMEM, "The send queues would take more than half of the JVM's heap.");
        }
        try {
            IbQp qp = new IbQp(pd, init, transport.queuePairNumbers().take());
            queuePairs.put(qp.qpNum(), qp);
            heapBudget -= heapBytes;
            return qp;
        } catch (RdmaException e) {
            throw new AssertionError("A port has more numbers than MAX_QP", e);
        }
    }

    void removeQp(IbQp qp) {
        queuePairs.remove(qp.qpNum());
        transport.queuePairNumbers().release(qp.qpNum());
        heapBudget += IbSendQueue.heapBytes(qp.initAttr().cap());
    }

    AddressVector routeTo(IbAhAttr attr) throws IbException {
        IbException.checkRange("port_num", attr.portNum(), PORT_NUM, PORT_NUM);
        if (!attr.isGlobal()) {
            throw IbException.invalid("RoCE needs an address with a GID, but is_global is not set.");
        }
        IbException.checkRange("sgid_index", attr.sgidIndex(), 0, 0);
        try {
            return transport.routeTo(attr.dgid(), "Finding a route failed");
        } catch (RdmaException e) {
            throw new IbException(
                    IbException.ENETUNREACH, String.join(" ", e.failure().facts()));
        }
    }

    IbMonitor monitor() {
        return monitor;
    }

    KeyTable keys() {
        return keys;
    }

    BulkCopier copier() {
        return copier;
    }

    LatePostFlusher latePosts() {
        return latePosts;
    }
}
