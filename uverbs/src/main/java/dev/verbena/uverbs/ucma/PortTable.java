package dev.verbena.uverbs.ucma;

import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.ucma.route.Host;
import dev.verbena.uverbs.ucma.route.IpAddresses;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;

/** The ports that a run's IDs have bound, in all the port spaces, with Linux's rules for sharing one. */
final class PortTable {
    private final Host host;
    private final IntSupplier ephemeralPorts;
    private final Map<Long, List<RdmaId>> owners = new HashMap<>();
    private final Map<Long, Runnable> advertised = new HashMap<>();

    /** How many IDs that came from each port's listeners still exist. */
    private final Map<Long, Integer> passiveIds = new HashMap<>();

    PortTable(Host host, IntSupplier ephemeralPorts) {
        this.host = host;
        this.ephemeralPorts = ephemeralPorts;
    }

    /** IBA annex A11. */
    static long serviceId(int portSpace, int port) {
        return (long) portSpace << 16 | port;
    }

    /** Returns the port, which is chosen if 0 is asked for. */
    int bind(RdmaId id, InetAddress address, int wanted) throws ErrnoException {
        int port = wanted == 0 ? freePort(id.portSpace()) : wanted;
        long serviceId = serviceId(id.portSpace(), port);
        checkShared(id, address, serviceId, id.options().reuseAddress);
        owners.computeIfAbsent(serviceId, _ -> new ArrayList<>(1)).add(id);
        return port;
    }

    private int freePort(int portSpace) throws ErrnoException {
        for (int tries = 0; tries < MadDemux.EPHEMERAL_PORTS; tries++) {
            int port = ephemeralPorts.getAsInt();
            if (!owners.containsKey(serviceId(portSpace, port))) {
                return port;
            }
        }
        throw new ErrnoException(Errno.EADDRNOTAVAIL, "Every ephemeral port is bound");
    }

    /** Throws unless the ID can have the port beside its other owners. */
    void checkShared(RdmaId id, InetAddress address, long serviceId, boolean reuse) throws ErrnoException {
        for (RdmaId other : owners.getOrDefault(serviceId, List.of())) {
            InetAddress theirs = other.localAddress();
            if (other.equals(id)
                    || (reuse && other.options().reuseAddress && !other.isListening())
                    || (!IpAddresses.haveOneFamily(address, theirs)
                            && isOneFamily(id, address)
                            && isOneFamily(other, theirs))) {
                continue;
            }
            if (address.isAnyLocalAddress() || theirs.isAnyLocalAddress()) {
                throw new ErrnoException(Errno.EADDRNOTAVAIL, "Another ID has the port, and one has the wildcard");
            }
            if (address.equals(theirs)) {
                throw new ErrnoException(Errno.EADDRINUSE, "Another ID has the address and port");
            }
        }
    }

    private static boolean isOneFamily(RdmaId id, InetAddress address) {
        return IpAddresses.isIpv4(address) || id.options().oneFamilyOnly;
    }

    void unbind(RdmaId id, long serviceId) {
        owners.computeIfPresent(serviceId, (_, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
        updateAdvertisement(serviceId);
    }

    /** Counts an ID that a listener has made, or with -1, its end. */
    void countPassive(long serviceId, int change) {
        passiveIds.merge(serviceId, change, (count, more) -> count + more == 0 ? null : count + more);
        updateAdvertisement(serviceId);
    }

    /** Whether a server on the port has no listener just now, but is still at work and may listen again. */
    boolean isBetweenListeners(long serviceId) {
        return passiveIds.containsKey(serviceId) && !takesCalls(serviceId);
    }

    private boolean takesCalls(long serviceId) {
        return owners.getOrDefault(serviceId, List.of()).stream().anyMatch(RdmaId::takesCalls);
    }

    /** Other runs are told of a port for as long as a call to it would be taken or held. */
    void updateAdvertisement(long serviceId) {
        if (takesCalls(serviceId) || passiveIds.containsKey(serviceId)) {
            advertised.computeIfAbsent(serviceId, host::advertise);
        } else if (advertised.containsKey(serviceId)) {
            advertised.remove(serviceId).run();
        }
    }

    /**
     * The ID that takes a call, with a listener before an ID that is only bound. Failing an exact match, a call to any
     * loopback address reaches an IPv4 ID on loopback or the wildcard, since {@code localhost} may be either family.
     */
    Optional<RdmaId> find(long serviceId, InetAddress called) {
        return owners.getOrDefault(serviceId, List.of()).stream()
                .filter(id -> id.takesCalls() && (matches(id, called) || matchesOnLoopback(id, called)))
                .min(Comparator.comparing((RdmaId id) -> !id.isListening()).thenComparing(id -> !matches(id, called)));
    }

    static boolean matches(RdmaId id, InetAddress called) {
        InetAddress bound = id.localAddress();
        return bound.isAnyLocalAddress()
                ? IpAddresses.haveOneFamily(bound, called) || !isOneFamily(id, bound)
                : bound.equals(called);
    }

    private static boolean matchesOnLoopback(RdmaId id, InetAddress called) {
        InetAddress bound = id.localAddress();
        return called.isLoopbackAddress()
                && IpAddresses.isIpv4(bound)
                && (bound.isAnyLocalAddress() || bound.isLoopbackAddress());
    }
}
