package dev.verbena.soft;

import dev.verbena.soft.io.nio.HostInterfaces;
import dev.verbena.soft.io.nio.NioNetwork;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.Network;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.SelectorProviders;
import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.nio.channels.spi.SelectorProvider;
import java.security.SecureRandom;
import java.util.List;

/** Opens a software device on progress groups with real sockets. */
final class SocketDevices {
    /** Makes a transport's device, which then owns the groups. */
    interface Maker {
        DeviceHandle make(Network network, RandomKeys keys) throws IOException, RdmaException;
    }

    /** Opens a device's network, and starts its groups. */
    interface NetworkOpener {
        Network open(SelectorProvider provider) throws IOException;
    }

    private SocketDevices() {}

    /** Opens a device on the JDK's TCP and UDP sockets. */
    static DeviceHandle open(InetAddress address, DeviceOptions options, Maker maker) throws RdmaException {
        return open(
                address,
                provider -> NioNetwork.open(
                        provider,
                        options.progressGroups(),
                        Timeouts.nanos(options.stallTimeout()),
                        options.trafficClass().orElse(0)),
                maker);
    }

    static DeviceHandle open(InetAddress address, NetworkOpener opener, Maker maker) throws RdmaException {
        List<ProgressGroup> groups = List.of();
        try {
            SelectorProvider provider = SelectorProviders.get();
            HostInterfaces.checkLocal(provider, address);
            Network network = opener.open(provider);
            groups = network.groups();
            byte[] secret = new byte[32];
            new SecureRandom().nextBytes(secret);
            return maker.make(network, new RandomKeys(secret));
        } catch (RdmaException | RuntimeException | Error e) {
            groups.forEach(ProgressGroup::close);
            throw e;
        } catch (IOException e) {
            groups.forEach(ProgressGroup::close);
            String summary = "Opening a device at " + Addresses.format(address) + " failed";

            throw e instanceof BindException
                    ? Failure.of(
                                    Cause.BAD_ADDRESS_CONFIG,
                                    summary,
                                    "This host cannot use that address.",
                                    Failures.systemSaid(e))
                            .toException()
                    : Failures.noSocket(summary, e).toException();
        }
    }
}
