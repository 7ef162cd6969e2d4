package dev.verbena.soft.roce.port;

import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.CmReq;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.Sidr;
import dev.verbena.verbs.sync.ProgressLock;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the handler of each MAD that arrives at a port, and remembers the connections that are in time-wait. Any thread
 * may use it.
 */
public final class MadDemux {
    /** How many ended connections are remembered, so that a late duplicate of a REQ does not start a new one. */
    static final int TIME_WAIT_ENTRIES = 4096;

    private static final int FIRST_EPHEMERAL = 32_768;
    public static final int EPHEMERAL_PORTS = 28_232;

    /** What a handler is registered under. */
    public record Key(Kind kind, @Nullable InetAddress peer, long number) {
        public static Key of(Kind kind, AddressVector peer, long number) {
            return new Key(kind, peer.host, number);
        }
    }

    public enum Kind {
        /** Our communication ID. */
        LOCAL_COMM_ID,
        /** The communication ID of the peer that sent a REQ. */
        REMOTE_COMM_ID,
        /** The queue pair number of a peer whose REQ was accepted. */
        REMOTE_QPN,
        /** Our ID of a SIDR_REQ. */
        LOCAL_REQUEST_ID,
        /** A peer's ID of a SIDR_REQ. */
        REMOTE_REQUEST_ID,
        SERVICE,
        /** The requests that no other handler takes, with 0 as the number. */
        ANY_SERVICE,
        MANAGEMENT_CLASS,
        TRANSACTION
    }

    private record TimeWaitKey(InetAddress peer, int attribute, int id, long transaction) {}

    /** Locally administered, and new for each port, so that no peer takes us for an earlier process. */
    private final long guid;

    private final ProgressLock lock = new ProgressLock();
    private final Map<Key, MadHandler> handlers = new LinkedHashMap<>();
    private final SequencedMap<TimeWaitKey, Mad> timeWait = new LinkedHashMap<>();
    private int lastPort;

    MadDemux(int random) {
        guid = 0x0256_4200_0000_0000L | Integer.toUnsignedLong(random);
        lastPort = Math.floorMod(random, EPHEMERAL_PORTS);
    }

    /** Returns false if the key is taken. */
    public boolean add(Key key, MadHandler handler) {
        try (var _ = lock.hold()) {
            return handlers.putIfAbsent(key, handler) == null;
        }
    }

    public void replace(Key key, MadHandler handler) {
        try (var _ = lock.hold()) {
            handlers.put(key, handler);
        }
    }

    public void remove(Key key, MadHandler handler) {
        try (var _ = lock.hold()) {
            handlers.remove(key, handler);
        }
    }

    /** Registers a handler under a random number, never 0, and returns that number. */
    public int addAtRandom(Kind kind, AddressVector peer, MadHandler handler) {
        int number;
        do {
            number = handler.worker().nextRandom();
        } while (number == 0 || !add(Key.of(kind, peer, number), handler));
        return number;
    }

    public int nextEphemeralPort() {
        try (var _ = lock.hold()) {
            lastPort = (lastPort + 1) % EPHEMERAL_PORTS;
            return FIRST_EPHEMERAL + lastPort;
        }
    }

    public List<MadHandler> allOf(PortWorker worker) {
        try (var _ = lock.hold()) {
            return handlers.values().stream()
                    .filter(one -> one.worker().equals(worker))
                    .distinct()
                    .toList();
        }
    }

    void removeAllOf(PortWorker worker) {
        try (var _ = lock.hold()) {
            handlers.values().removeIf(one -> one.worker().equals(worker));
        }
    }

    /** Keeps the REJ or SIDR_REP that further copies of a request are to get. */
    public void enterTimeWait(Mad request, AddressVector from, Mad answer) {
        try (var _ = lock.hold()) {
            timeWait.put(timeWaitKey(request, from.host), answer);
            if (timeWait.size() > TIME_WAIT_ENTRIES) {
                timeWait.pollFirstEntry();
            }
        }
    }

    public Optional<Mad> answerTo(Mad request, InetAddress from) {
        try (var _ = lock.hold()) {
            return Optional.ofNullable(timeWait.get(timeWaitKey(request, from)));
        }
    }

    private static TimeWaitKey timeWaitKey(Mad request, InetAddress from) {
        return new TimeWaitKey(from, request.attribute(), CmMessage.senderId(request), request.transaction());
    }

    @Nullable
    MadHandler handlerOf(Mad mad, InetAddress from) {
        try (var _ = lock.hold()) {
            if (mad.managementClass() != CmMessage.CLASS) {
                return (mad.method() & Mad.RESPONSE) != 0
                        ? find(Kind.TRANSACTION, from, mad.transaction())
                        : find(Kind.MANAGEMENT_CLASS, null, mad.managementClass());
            }
            if (Sidr.isIn(mad)) {
                Kind kind = mad.attribute() == Sidr.REQ ? Kind.REMOTE_REQUEST_ID : Kind.LOCAL_REQUEST_ID;
                return orAnyService(find(kind, from, Sidr.requestId(mad)));
            }
            if (!CmMessage.isKnown(mad)) {
                return null;
            }
            if (CmMessage.receiverId(mad) != 0) {
                return find(Kind.LOCAL_COMM_ID, from, CmMessage.receiverId(mad));
            }
            MadHandler known = find(Kind.REMOTE_COMM_ID, from, CmMessage.senderId(mad));
            if (known != null
                    || mad.attribute() != CmMessage.REQ
                    || answerTo(mad, from).isPresent()) {
                return known;
            }
            MadHandler stale = find(Kind.REMOTE_QPN, from, CmReq.queuePair(mad));
            return stale != null ? stale : orAnyService(listenerFor(mad));
        }
    }

    @Nullable
    public MadHandler listenerFor(Mad request) {
        try (var _ = lock.hold()) {
            return find(Kind.SERVICE, null, CmReq.serviceId(request));
        }
    }

    private @Nullable MadHandler orAnyService(@Nullable MadHandler handler) {
        return handler != null ? handler : find(Kind.ANY_SERVICE, null, 0);
    }

    private @Nullable MadHandler find(Kind kind, @Nullable InetAddress peer, long number) {
        return handlers.get(new Key(kind, peer, number));
    }

    long guid() {
        return guid;
    }
}
