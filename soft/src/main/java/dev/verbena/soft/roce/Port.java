package dev.verbena.soft.roce;

import dev.verbena.soft.engine.DatagramPort;
import dev.verbena.soft.engine.Keys;
import dev.verbena.soft.engine.QueuePairNumbers;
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
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** UDP port 4791 at one address, and whom its packets are for. Any thread may use it. */
final class Port {
    private static final int PAGE = 256;

    final DatagramPort socket;
    final Route local;
    final QueuePairNumbers numbers;
    final Directory directory;
    final Tap tap;
    final LearnedMtus learnedMtus;

    /** Held from reading a packet to handing it on, so that a queue pair gets its packets in order. */
    final AtomicBoolean reading = new AtomicBoolean();

    /** Guarded by the {@link Ports}. */
    int users;

    private final ProgressLock lock = new ProgressLock();
    private final AtomicReferenceArray<@Nullable AtomicReferenceArray<@Nullable Endpoint>> pages =
            new AtomicReferenceArray<>(QueuePairNumbers.MAX_OPEN / PAGE);

    private record Endpoint(int number, Recipient recipient) {}

    Port(DatagramPort socket, Keys keys, LearnedMtus learnedMtus) {
        this.learnedMtus = learnedMtus;
        this.socket = socket;
        local = new Route(socket.address().getAddress());
        tap = new Tap(local.port);
        // Linux remembers a peer's numbers after their connections, and refuses them as stale.
        numbers = new QueuePairNumbers(keys.next());
        directory = new Directory(keys.next());
    }

    static boolean isOneHost(InetAddress address) {
        return !address.isAnyLocalAddress() && !address.isMulticastAddress();
    }

    Route routeTo(PortAddress address, String summary) throws RdmaException {
        try {
            InetAddress host = InetAddress.getByAddress(address.gid());
            if (host instanceof Inet6Address && host.isLinkLocalAddress() && local.host instanceof Inet6Address own) {
                host = Inet6Address.getByAddress(null, address.gid(), own.getScopeId());
            }
            return routeTo(host, summary);
        } catch (UnknownHostException e) {
            throw new AssertionError("A GID is as long as an IPv6 address", e);
        }
    }

    Route routeTo(InetAddress host, String summary) throws RdmaException {
        Route route = new Route(host);
        if (route.isIpv4() != local.isIpv4()) {
            throw Failures.otherIpVersion(summary, local.host, host).toException();
        }
        if (!isOneHost(host)) {
            throw Failure.of(Cause.BAD_ADDRESS_CONFIG, summary, route + " is not the address of one host.")
                    .toException();
        }
        return route;
    }

    /** Sends a queue pair's packets to a recipient, or to nobody. */
    void list(int queuePair, @Nullable Recipient recipient) {
        try (var _ = lock.hold()) {
            int slot = QueuePairNumbers.slotOf(queuePair);
            AtomicReferenceArray<@Nullable Endpoint> page = pages.get(slot / PAGE);
            if (page == null) {
                page = new AtomicReferenceArray<>(PAGE);
                pages.set(slot / PAGE, page);
            }
            page.set(slot % PAGE, recipient == null ? null : new Endpoint(queuePair, recipient));
        }
    }

    /** Whom a well-formed packet is for. */
    @Nullable
    Recipient recipientOf(Packet packet) {
        if (Mad.isIn(packet)) {
            return directory.recipientOf(Mad.copyOf(packet), packet.source().getAddress());
        }
        int number = packet.queuePair();
        int slot = QueuePairNumbers.slotOf(number);
        AtomicReferenceArray<@Nullable Endpoint> page = pages.get(slot / PAGE);
        Endpoint endpoint = page == null ? null : page.get(slot % PAGE);
        return endpoint != null && endpoint.number() == number ? endpoint.recipient() : null;
    }
}
