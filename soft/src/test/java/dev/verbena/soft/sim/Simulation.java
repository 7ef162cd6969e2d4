package dev.verbena.soft.sim;

import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.port.RoceAdapters;
import dev.verbena.soft.roce.port.RocePorts;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DeviceOpener;
import dev.verbena.verbs.support.Timeouts;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A network and a clock for real devices to run on, all in the calling thread. Whenever a device polls or waits, the
 * simulation takes one step that the seed chooses; when nothing can happen, time jumps to the next deadline.
 */
public final class Simulation implements AutoCloseable {
    private static final long STEP_NANOS = 1000;

    final SplittableRandom random;
    final Map<InetSocketAddress, SimulatedAcceptor> acceptors = new LinkedHashMap<>();
    private final DatagramNetwork datagrams;
    final RocePorts ports;
    private final List<SimulatedGroup> groups = new ArrayList<>();
    private final List<SimulatedStream> streams = new ArrayList<>();
    private final List<Device> devices = new ArrayList<>();
    private BiConsumer<SimulatedPipe, SimulatedPipe> onConnect = (_, _) -> {};
    private Supplier<PipeBuffer> pipeBuffers = () -> new SocketBuffer(256 * 1024);
    private int lastPort = 40_000;
    private long now;

    public Simulation(long seed) {
        this(seed, RoceAdapters.NONE);
    }

    public Simulation(long seed, RoceAdapters adapters) {
        random = new SplittableRandom(seed);
        datagrams = new DatagramNetwork(this);
        ports = new RocePorts(adapters);
    }

    /** 192.0.2.n, which is kept for documentation. */
    public static InetAddress host(int number) {
        return InetAddress.ofLiteral("192.0.2." + number);
    }

    public DatagramNetwork datagrams() {
        return datagrams;
    }

    /** A RoCE or {@code shm} device if the options name that provider, and otherwise an iWARP one. */
    public Device device(int host, DeviceOptions options) throws RdmaException {
        Device device = DeviceOpener.open(new SimulatedProvider(this), host(host), options);
        devices.add(device);
        return device;
    }

    /** The bytes that each direction of a new connection holds before its writer must wait. */
    public void setPipeBytes(int bytes) {
        setPipeBuffers(() -> new SocketBuffer(bytes));
    }

    /** Supplies what holds the bytes of each direction of a new connection. */
    public void setPipeBuffers(Supplier<PipeBuffer> buffers) {
        pipeBuffers = buffers;
    }

    /** Shows each new connection's two directions, from the caller and to it, so that faults can be set on them. */
    public void onConnect(BiConsumer<SimulatedPipe, SimulatedPipe> action) {
        onConnect = action;
    }

    /** A bare stream, for a test to play the caller on. */
    public SimulatedStream call(InetSocketAddress listener) {
        return connect(host(99), listener);
    }

    /** A bare port, for a test to play the listener on. */
    public SimulatedAcceptor listen(InetSocketAddress address) throws BindException {
        return new SimulatedAcceptor(this, null, address, () -> {});
    }

    public Duration elapsed() {
        return Duration.ofNanos(now);
    }

    /** The streams that have not been closed. */
    public long openStreams() {
        return streams.stream().filter(SimulatedStream::isOpen).count();
    }

    /** Runs until nothing more can happen without time passing. */
    public void settle() {
        boolean busy = true;
        while (busy) {
            busy = step();
        }
    }

    public void runFor(Duration time) {
        long deadline = now + time.toNanos();
        while (now < deadline) {
            advance(deadline);
        }
        settle();
    }

    /** Lets time pass in which nothing runs, as when no thread gets a core. */
    public void stall(Duration time) {
        now += time.toNanos();
    }

    long now() {
        return now;
    }

    int freePort() {
        return ++lastPort;
    }

    /** The network of one more device, with so many groups. */
    public Network newNetwork(int groupCount) {
        List<SimulatedGroup> made = IntStream.range(0, groupCount)
                .mapToObj(index -> new SimulatedGroup(this, index))
                .toList();
        groups.addAll(made);
        return new SimulatedNetwork(this, made);
    }

    void closeGroup(SimulatedGroup group) {
        groups.remove(group);
        streams.stream().filter(stream -> stream.isIn(group)).forEach(SimulatedStream::close);
    }

    SimulatedStream connect(InetAddress source, InetSocketAddress peer) {
        InetSocketAddress local = new InetSocketAddress(source, freePort());
        SimulatedPipe out = new SimulatedPipe(this, pipeBuffers.get());
        SimulatedPipe back = new SimulatedPipe(this, pipeBuffers.get());
        SimulatedStream caller = new SimulatedStream(local, peer, back, out);
        streams.add(caller);
        SimulatedAcceptor acceptor = acceptors.get(peer);
        if (acceptor == null) {
            caller.refuse();
        } else {
            streams.add(new SimulatedStream(peer, local, out, back));
            acceptor.offer(streams.getLast());
            onConnect.accept(out, back);
        }
        return caller;
    }

    /** Takes a step, or else lets time pass up to the next thing that is due. */
    void advance(long deadline) {
        if (step()) {
            return;
        }
        long next = Math.min(deadline, datagrams.nextArrival());
        for (SimulatedGroup group : groups) {
            next = Math.min(next, group.nextDeadline());
        }
        for (SimulatedStream stream : streams) {
            next = Math.min(next, stream.in.stallEnd());
        }
        if (next >= Timeouts.FOREVER) {
            throw new AssertionError("A wait would never end: nothing can happen any more");
        }
        now = Math.max(now, next);
    }

    boolean step() {
        List<Runnable> possible = new ArrayList<>();
        groups.forEach(group -> group.addSteps(possible));
        acceptors.values().forEach(acceptor -> acceptor.addSteps(possible));
        streams.forEach(stream -> stream.addSteps(possible));
        datagrams.addSteps(possible);
        now += STEP_NANOS;
        if (possible.isEmpty()) {
            return false;
        }
        possible.get(random.nextInt(possible.size())).run();
        return true;
    }

    @Override
    public void close() {
        devices.forEach(Device::close);
    }
}
