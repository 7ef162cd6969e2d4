package dev.verbena.soft.sim;

import dev.verbena.soft.iwarp.IwarpTransport;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.RoceTransport;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.List;

/** The real devices, on simulated groups and with seeded keys. */
record SimulatedProvider(Simulation simulation) implements Provider {
    @Override
    public String name() {
        return "simulated";
    }

    @Override
    public int rank() {
        return 0;
    }

    @Override
    public boolean serves(InetAddress address) {
        return true;
    }

    @Override
    public Report report() {
        return new Report(
                "iWARP and RoCE on a simulated network",
                List.of(IwarpTransport.facts(), RoceTransport.facts()),
                List.of());
    }

    @Override
    public DeviceHandle open(InetAddress address, DeviceOptions options, EventSink events) throws RdmaException {
        Network network = simulation.newNetwork(options.progressGroups());
        byte[] secret = new byte[32];
        simulation.random.nextBytes(secret);
        RandomKeys keys = new RandomKeys(secret);
        try {
            return switch (options.provider().orElse("iwarp")) {
                case "roce" -> RoceTransport.openDevice(simulation.ports, address, options, network, keys, events);
                case "shm" -> {
                    // The real provider does the same, since memory needs neither a CRC nor a system call.
                    network.groups().forEach(group -> group.heldPosts().disable());
                    yield IwarpTransport.openDevice(
                            IwarpTransport.facts("shm"), address, options.withCrc(false), network, keys, events);
                }
                default -> IwarpTransport.openDevice(address, options, network, keys, events);
            };
        } catch (RdmaException e) {
            throw e;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
