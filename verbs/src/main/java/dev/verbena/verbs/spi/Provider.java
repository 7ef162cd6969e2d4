package dev.verbena.verbs.spi;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** One way to do RDMA, found by {@link ServiceLoader}. The API checks every argument before a provider sees it. */
public interface Provider {
    String name();

    /** Of the providers that can serve an address, the one with the highest rank is the default. */
    int rank();

    /** Whether one of this provider's devices owns the address. */
    boolean serves(InetAddress address);

    /** For the provider of adapters: why none of them has the address, in sentences. */
    default Optional<String> whyNotAt(InetAddress address) {
        return Optional.empty();
    }

    /** Where to open a device that is to reach a peer, given the address that the host's routes choose. */
    default InetAddress addressToward(InetAddress peer, InetAddress routed) {
        return routed;
    }

    /**
     * For a provider with a network of its own, such as a test's: where to open a device that is to reach an address on
     * it, and null for any other address. Such a provider serves its addresses whichever provider was named.
     */
    default @Nullable InetAddress ownAddressToward(InetAddress peer) {
        return null;
    }

    Report report();

    DeviceHandle open(InetAddress address, DeviceOptions options, EventSink events) throws RdmaException;

    /** Opens a port with no IP address. Only the provider of adapters can. */
    default DeviceHandle open(String name, int port, int gidIndex, DeviceOptions options, EventSink events)
            throws RdmaException {
        throw Failure.of(Cause.UNSUPPORTED, "The provider " + name() + " opens its devices only at an IP address")
                .withAdvice("Check the provider's name, or use Device.at.")
                .toException();
    }

    /** The devices that a provider finds on this host, and the problems that affect them. */
    record Report(String summary, List<DeviceAttributes> devices, List<String> warnings) {}
}
