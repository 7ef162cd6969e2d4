package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.support.Addresses;
import java.net.InetAddress;

/**
 * A host and one of its InfiniBand service IDs. A connection request to it carries no IP addressing header, so the
 * client can use all {@link Limit#SERVICE_DATA_BYTES} of its private data. Neither side has a port: their socket
 * addresses show port 0.
 *
 * @see Capability#SERVICE_IDS
 */
public record ServiceAddress(InetAddress host, long serviceId) {
    /** Checks that there is a host. */
    public ServiceAddress {
        requireNonNull(host, "host");
    }

    @Override
    public String toString() {
        return "service 0x%016x at %s".formatted(serviceId, Addresses.format(host));
    }
}
