package dev.verbena.soft;

import dev.verbena.soft.engine.Keys;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.io.Interfaces;
import dev.verbena.soft.io.SocketGroup;
import dev.verbena.soft.iwarp.IwarpConnections;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.Addresses;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import dev.verbena.verbs.spi.Timeouts;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/** iWARP over the JDK's TCP sockets. */
public final class IwarpProvider implements Provider {
    /** For the service loader. */
    public IwarpProvider() {}

    @Override
    public String name() {
        return IwarpConnections.facts().provider();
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
                "iWARP in software, over TCP at any local address", List.of(IwarpConnections.facts()), List.of());
    }

    @Override
    public DeviceHandle open(InetAddress address, DeviceOptions options, EventSink events) throws RdmaException {
        List<ProgressGroup> groups = new ArrayList<>();
        try {
            Interfaces.checkLocal(address);
            for (int index = 0; index < options.progressGroups(); index++) {
                groups.add(SocketGroup.start(index, Timeouts.nanos(options.stallTimeout())));
            }
        } catch (IOException e) {
            groups.forEach(ProgressGroup::close);
            String summary = "Opening a device at " + Addresses.format(address) + " failed";
            String said = "The system said: " + e.getMessage() + ".";
            throw e instanceof BindException
                    ? Failure.of(Cause.BAD_ADDRESS_CONFIG, summary, "This host cannot use that address.", said)
                            .toException()
                    : Failure.of(Cause.RESOURCE_LIMIT, summary, said).toException();
        }
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        return IwarpConnections.openDevice(address, options, List.copyOf(groups), new Keys(secret), events);
    }
}
