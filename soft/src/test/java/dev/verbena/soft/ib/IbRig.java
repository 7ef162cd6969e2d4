package dev.verbena.soft.ib;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.sim.DatagramNetwork;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A client and a server in two processes, on one simulated device or on two. */
final class IbRig implements AutoCloseable, IbMonitor {
    /** Where the server's device is. */
    enum Path {
        LOOPBACK,
        NETWORK
    }

    final Simulation simulation;
    final Endpoint client;
    final Endpoint server;
    final List<Failure> faults = new ArrayList<>();
    private final List<IbDevice> devices = new ArrayList<>();

    IbRig(IbQpType type, Path path, long seed) throws IOException, IbException {
        simulation = new Simulation(seed);
        simulation.datagrams().setOffload(DatagramNetwork.Offload.GSO_AND_GRO);
        IbDevice first = open(1);
        client = new Endpoint(new Program(first, 100), type, null);
        server = new Endpoint(new Program(path == Path.LOOPBACK ? first : open(2), 200), type, null);
    }

    IbRig(IbQpType type) throws IOException, IbException {
        this(type, Path.LOOPBACK, 0);
    }

    private IbDevice open(int host) throws IOException {
        RandomKeys keys = new RandomKeys(new byte[] {(byte) host});
        IbDevice device =
                IbDevice.open(simulation.newNetwork(1), Simulation.host(host), DeviceOptions.defaults(), keys);
        device.setMonitor(this);
        devices.add(device);
        return device;
    }

    IbRig connect() throws IbException {
        client.toRts(server);
        server.toRts(client);
        return this;
    }

    /** Long enough for any retries to run out. */
    void run() {
        simulation.runFor(Duration.ofSeconds(5));
    }

    long counter(String name) {
        return devices.stream()
                .mapToLong(device -> requireNonNull(device.readCounters().get(name)))
                .sum();
    }

    String firstFault() {
        return faults.getFirst().toString();
    }

    @Override
    public void onFault(IbQp qp, Failure failure, @Nullable IbWr request) {
        faults.add(failure);
    }

    @Override
    public void close() {
        devices.forEach(IbDevice::close);
    }
}
