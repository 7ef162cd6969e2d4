package dev.verbena.soft.roce.port;

import dev.verbena.soft.capture.PcapWriter;
import dev.verbena.soft.engine.QueuePairNumbers;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.sync.ProgressLock;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** UDP port 4791 at one address, and the handler of each queue pair's packets. Any thread may use it. */
public final class RocePort {
    private static final int PAGE = 256;

    final DatagramPort socket;
    private final AddressVector local;
    private final QueuePairNumbers numbers;
    private final MadDemux madDemux;
    final CaptureTap tap;
    final PathMtuCache pathMtuCache;
    final SharedTrafficClass sharedTrafficClass;
    final RocePortTakenCheck takenCheck;

    /** Held from reading a packet to handing it on, so that a queue pair gets its packets in order. */
    private final AtomicBoolean reading = new AtomicBoolean();

    /** The number of open workers, which is the number of progress groups that read the socket. */
    final AtomicInteger workers = new AtomicInteger();

    private final ProgressLock lock = new ProgressLock();
    private final AtomicReferenceArray<@Nullable AtomicReferenceArray<@Nullable Endpoint>> pages =
            new AtomicReferenceArray<>(QueuePairNumbers.MAX_OPEN / PAGE);

    private record Endpoint(int number, PacketHandler handler) {}

    RocePort(DatagramPort socket, RandomKeys keys, PathMtuCache pathMtuCache, RoceAdapters adapters) {
        this.pathMtuCache = pathMtuCache;
        this.socket = socket;
        local = new AddressVector(socket.address().getAddress());
        tap = new CaptureTap(local.port);
        sharedTrafficClass = new SharedTrafficClass(socket);
        takenCheck = new RocePortTakenCheck(local.host, adapters);
        // Linux remembers a peer's numbers after their connections, and refuses them as stale.
        numbers = new QueuePairNumbers(keys.next());
        madDemux = new MadDemux(keys.next());
    }

    /** Claims the socket for reading, unless another worker has it. */
    boolean tryBeginRead() {
        return reading.compareAndSet(false, true);
    }

    void endRead() {
        reading.setRelease(false);
    }

    static boolean isOneHost(InetAddress address) {
        return !address.isAnyLocalAddress() && !address.isMulticastAddress();
    }

    public AddressVector routeTo(PortAddress address, String summary) throws RdmaException {
        return routeTo(address.gid(), summary);
    }

    public AddressVector routeTo(byte[] gid, String summary) throws RdmaException {
        try {
            InetAddress host = InetAddress.getByAddress(gid);
            if (host instanceof Inet6Address && host.isLinkLocalAddress() && local.host instanceof Inet6Address own) {
                host = Inet6Address.getByAddress(null, gid, own.getScopeId());
            }
            return routeTo(host, summary);
        } catch (UnknownHostException e) {
            throw new AssertionError("A GID is as long as an IPv6 address", e);
        }
    }

    AddressVector routeTo(InetAddress host, String summary) throws RdmaException {
        AddressVector route = new AddressVector(host);
        if (route.isIpv4() != local.isIpv4()) {
            throw Failures.otherIpVersion(summary, local.host, host).toException();
        }
        if (!isOneHost(host)) {
            throw Failure.of(Cause.BAD_ADDRESS_CONFIG, summary, route + " is not the address of one host.")
                    .toException();
        }
        return route;
    }

    /** Sets the handler of a queue pair's packets. With null, they are dropped. */
    void setHandler(int queuePair, @Nullable PacketHandler handler) {
        try (var _ = lock.hold()) {
            int slot = QueuePairNumbers.slotOf(queuePair);
            AtomicReferenceArray<@Nullable Endpoint> page = pages.get(slot / PAGE);
            if (page == null) {
                page = new AtomicReferenceArray<>(PAGE);
                pages.set(slot / PAGE, page);
            }
            page.set(slot % PAGE, handler == null ? null : new Endpoint(queuePair, handler));
        }
    }

    /** The handler of a well-formed packet, if there is one. */
    @Nullable
    PacketHandler handlerOf(RocePacket packet) {
        if (Mad.isIn(packet)) {
            return madDemux.handlerOf(Mad.copyOf(packet), packet.source().getAddress());
        }
        int number = packet.queuePair();
        int slot = QueuePairNumbers.slotOf(number);
        AtomicReferenceArray<@Nullable Endpoint> page = pages.get(slot / PAGE);
        Endpoint endpoint = page == null ? null : page.get(slot % PAGE);
        return endpoint != null && endpoint.number() == number ? endpoint.handler() : null;
    }

    public int interfaceMtu() {
        return socket.interfaceMtu();
    }

    int trafficClass() {
        return sharedTrafficClass.value();
    }

    public void addCapture(PcapWriter capture) {
        tap.add(capture);
    }

    public void removeCapture(PcapWriter capture) {
        tap.remove(capture);
    }

    public AddressVector local() {
        return local;
    }

    public QueuePairNumbers numbers() {
        return numbers;
    }

    public MadDemux madDemux() {
        return madDemux;
    }
}
