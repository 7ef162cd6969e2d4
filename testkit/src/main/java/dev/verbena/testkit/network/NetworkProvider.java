package dev.verbena.testkit.network;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import dev.verbena.verbs.support.Addresses;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the devices at a fabric's addresses, so that code under test can find them as it finds any. */
public final class NetworkProvider implements Provider {
    /** For the service loader. */
    public NetworkProvider() {}

    @Override
    public String name() {
        return "testkit";
    }

    @Override
    public int rank() {
        return Integer.MIN_VALUE;
    }

    @Override
    public boolean serves(InetAddress address) {
        return MemoryNetwork.find(address) != null;
    }

    @Override
    public @Nullable InetAddress ownAddressToward(InetAddress peer) {
        return MemoryNetwork.sourceToward(peer);
    }

    @Override
    public Report report() {
        return new Report("iWARP and RoCE in memory, at the addresses of a test's fabric", List.of(), List.of());
    }

    @Override
    public DeviceHandle open(InetAddress address, DeviceOptions options, EventSink events) throws RdmaException {
        Node node = MemoryNetwork.find(address);
        if (node == null) {
            throw Failure.of(Cause.NO_DEVICE, "No open fabric has a host at " + Addresses.format(address))
                    .toException();
        }
        return node.owner().open(options, events);
    }
}
