package dev.verbena.soft;

import dev.verbena.soft.iwarp.IwarpTransport;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import java.net.InetAddress;
import java.util.List;

/** iWARP over the JDK's TCP sockets. */
public final class IwarpProvider implements Provider {
    /** For the service loader. */
    public IwarpProvider() {}

    @Override
    public String name() {
        return IwarpTransport.facts().provider();
    }

    @Override
    public int rank() {
        return 1;
    }

    @Override
    public boolean serves(InetAddress address) {
        return true;
    }

    @Override
    public Report report() {
        return new Report(
                "iWARP in software, over TCP at any local address", List.of(IwarpTransport.facts()), List.of());
    }

    @Override
    public DeviceHandle open(InetAddress address, DeviceOptions options, EventSink events) throws RdmaException {

        return SocketDevices.open(
                address,
                options,
                (network, keys) -> IwarpTransport.openDevice(address, options, network, keys, events));
    }
}
