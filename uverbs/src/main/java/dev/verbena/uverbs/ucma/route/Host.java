package dev.verbena.uverbs.ucma.route;

import java.net.InetAddress;
import java.util.Optional;

/** What is known of the network namespace around a run. No method waits for another process. */
public interface Host {
    /** A host with only loopback addresses, and nothing else on it. */
    Host EMPTY = new Host() {};

    /** Whether a network interface has the address. */
    default boolean hasAddress(InetAddress address) {
        return false;
    }

    /** Whether a software RoCE device is open at an address of this host. */
    default boolean hasDeviceAt(InetAddress address) {
        return false;
    }

    /** Tells this user's other runs that this one has bound a service ID, until the result is run. */
    default Runnable advertise(long serviceId) {
        return () -> {};
    }

    /** The device of another of this user's runs that has bound the service ID. */
    default Optional<InetAddress> findRunWith(long serviceId) {
        return Optional.empty();
    }
}
