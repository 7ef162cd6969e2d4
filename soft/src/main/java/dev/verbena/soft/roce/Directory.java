package dev.verbena.soft.roce;

import dev.verbena.verbs.sync.ProgressLock;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Who at a port takes which management datagrams, and the calls that are in time-wait. Any thread may use it. */
final class Directory {
    /** The calls that are remembered after their end, so that a late copy of a request starts nothing. */
    static final int TIME_WAIT_CALLS = 4096;

    private static final int FIRST_EPHEMERAL = 32_768;
    static final int EPHEMERAL_PORTS = 28_232;

    /** What a recipient is listed under. */
    record Key(Kind kind, @Nullable InetAddress peer, long number) {
        static Key of(Kind kind, Route peer, long number) {
            return new Key(kind, peer.host, number);
        }
    }

    enum Kind {
        /** Our communication ID. */
        OWN_ID,
        /** A caller's communication ID. */
        CALL,
        /** The queue pair of a caller that was accepted. */
        CALLERS_QUEUE_PAIR,
        SERVICE,
        MANAGEMENT_CLASS,
        TRANSACTION
    }

    private record EndedCall(InetAddress peer, int id, long transaction) {}

    /** Locally administered, and new for each port, so that no peer takes us for an earlier process. */
    final long guid;

    private final ProgressLock lock = new ProgressLock();
    private final Map<Key, MadRecipient> recipients = new LinkedHashMap<>();
    private final SequencedMap<EndedCall, Mad> timeWait = new LinkedHashMap<>();
    private int lastPort;

    Directory(int random) {
        guid = 0x0256_4200_0000_0000L | Integer.toUnsignedLong(random);
        lastPort = Math.floorMod(random, EPHEMERAL_PORTS);
    }

    /** Returns false if the key is taken. */
    boolean add(Key key, MadRecipient recipient) {
        try (var _ = lock.hold()) {
            return recipients.putIfAbsent(key, recipient) == null;
        }
    }

    void replace(Key key, MadRecipient recipient) {
        try (var _ = lock.hold()) {
            recipients.put(key, recipient);
        }
    }

    void remove(Key key, MadRecipient recipient) {
        try (var _ = lock.hold()) {
            recipients.remove(key, recipient);
        }
    }

    /** Lists a recipient under a random number, never 0, and returns that. */
    int addAtRandom(Kind kind, Route peer, MadRecipient recipient) {
        int number;
        do {
            number = recipient.station().keys.next();
        } while (number == 0 || !add(Key.of(kind, peer, number), recipient));
        return number;
    }

    int nextEphemeralPort() {
        try (var _ = lock.hold()) {
            lastPort = (lastPort + 1) % EPHEMERAL_PORTS;
            return FIRST_EPHEMERAL + lastPort;
        }
    }

    List<MadRecipient> allOf(Station station) {
        try (var _ = lock.hold()) {
            return recipients.values().stream()
                    .filter(one -> one.station().equals(station))
                    .distinct()
                    .toList();
        }
    }

    void removeAllOf(Station station) {
        try (var _ = lock.hold()) {
            recipients.values().removeIf(one -> one.station().equals(station));
        }
    }

    /** Keeps the rejection that further copies of a request are to get. */
    void enterTimeWait(Mad request, Route from, Mad rejection) {
        try (var _ = lock.hold()) {
            timeWait.put(callOf(request, from.host), rejection);
            if (timeWait.size() > TIME_WAIT_CALLS) {
                timeWait.pollFirstEntry();
            }
        }
    }

    Optional<Mad> rejectionOf(Mad request, InetAddress from) {
        try (var _ = lock.hold()) {
            return Optional.ofNullable(timeWait.get(callOf(request, from)));
        }
    }

    private static EndedCall callOf(Mad request, InetAddress from) {
        return new EndedCall(from, Cm.senderId(request), request.transaction());
    }

    @Nullable
    MadRecipient recipientOf(Mad mad, InetAddress from) {
        try (var _ = lock.hold()) {
            if (mad.managementClass() != Cm.CLASS) {
                return (mad.method() & Mad.RESPONSE) != 0
                        ? find(Kind.TRANSACTION, from, mad.transaction())
                        : find(Kind.MANAGEMENT_CLASS, null, mad.managementClass());
            }
            if (!Cm.isKnown(mad)) {
                return null;
            }
            if (Cm.receiverId(mad) != 0) {
                return find(Kind.OWN_ID, from, Cm.receiverId(mad));
            }
            MadRecipient call = find(Kind.CALL, from, Cm.senderId(mad));
            if (call != null
                    || mad.attribute() != Cm.REQ
                    || rejectionOf(mad, from).isPresent()) {
                return call;
            }
            MadRecipient stale = find(Kind.CALLERS_QUEUE_PAIR, from, CmRequest.queuePair(mad));
            return stale != null ? stale : listenerFor(mad);
        }
    }

    @Nullable
    MadRecipient listenerFor(Mad request) {
        try (var _ = lock.hold()) {
            return find(Kind.SERVICE, null, CmRequest.serviceId(request));
        }
    }

    private @Nullable MadRecipient find(Kind kind, @Nullable InetAddress peer, long number) {
        return recipients.get(new Key(kind, peer, number));
    }
}
