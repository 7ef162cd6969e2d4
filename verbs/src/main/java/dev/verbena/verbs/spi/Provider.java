package dev.verbena.verbs.spi;

import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** One way to do RDMA, found by {@link ServiceLoader}. The API checks every argument before a provider sees it. */
public interface Provider {
    String name();

    /** Of the providers that can serve an address, the one with the highest rank is the default. */
    int rank();

    /** Whether one of this provider's devices owns the address. */
    boolean serves(InetAddress address);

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

    /** The devices that a provider finds on this host, and the problems that affect them. */
    record Report(String summary, List<DeviceAttributes> devices, List<String> warnings) {}
}
