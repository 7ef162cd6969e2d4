package dev.verbena.soft.sim;

import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** Carries the datagrams of a {@link Simulation}. Every one of them passes {@link #send}. */
public final class DatagramNetwork {
    /** What can go wrong with a datagram. */
    public enum Outcome {
        LOST,
        DUPLICATED,
        REORDERED,
        PARTITIONED,
        CAUGHT_BY_CHECKSUM,
        ARRIVED_CORRUPT,
        OVERRAN_SOCKET
    }

    /** What the hosts do with a run of datagrams. */
    public enum Offload {
        NONE,
        GSO_AND_GRO,
        /** The kernel has GSO, but the route refuses it. */
        GSO_REFUSED
    }

    private static final long LONGEST_HOLD_NANOS = 20_000_000;

    private record InFlight(long arrival, long order, Datagram datagram) {}

    private final Simulation simulation;
    private final SplittableRandom random;
    private final Map<InetSocketAddress, SimulatedPort> ports = new LinkedHashMap<>();
    private final PriorityQueue<InFlight> inFlight =
            new PriorityQueue<>(Comparator.comparingLong(InFlight::arrival).thenComparingLong(InFlight::order));
    private final Map<Outcome, Integer> outcomes = new EnumMap<>(Outcome.class);
    private final Map<InetAddress, Integer> mtus = new HashMap<>();
    private final Map<InetAddress, Integer> routeMtus = new HashMap<>();
    private final Map<InetAddress, Integer> receiveBuffers = new HashMap<>();
    private final Map<InetAddress, Bottleneck> bottlenecks = new HashMap<>();
    private Impairments impairments = Impairments.NONE;
    private Predicate<Datagram> filter = _ -> true;
    private long partitionStart;
    private long partitionEnd;
    private long sent;
    private double refusals;
    private Offload offload = Offload.NONE;

    DatagramNetwork(Simulation simulation) {
        this.simulation = simulation;
        random = simulation.random;
    }

    public void setImpairments(Impairments impairments) {
        this.impairments = impairments;
    }

    /** The MTU of a host's interface, 9,000 by default. */
    public void setMtu(InetAddress host, int bytes) {
        mtus.put(host, bytes);
    }

    /** The MTU that every host's kernel knows for the route to a host. */
    public void setRouteMtu(InetAddress to, int bytes) {
        routeMtus.put(to, bytes);
    }

    /** A host's net.core.rmem_max, which is a stock Linux's by default. */
    public void setReceiveBuffer(InetAddress host, int bytes) {
        receiveBuffers.put(host, bytes);
    }

    /** Makes all that is sent to a host pass a link. */
    public void setBottleneck(InetAddress to, Bottleneck link) {
        bottlenecks.put(to, link);
    }

    /** The chance that a socket has no room for a datagram that is to be sent. */
    public void setRefusals(double chance) {
        refusals = chance;
    }

    /** Set before a device opens, since it sizes its buffers for GRO. */
    public void setOffload(Offload offload) {
        this.offload = offload;
    }

    Offload offload() {
        return offload;
    }

    /** Shows every datagram as it is sent, and loses those for which the filter says false. */
    public void setFilter(Predicate<Datagram> filter) {
        this.filter = filter;
    }

    /** Lets nothing through for a while, starting some time from now. */
    public void partition(Duration after, Duration length) {
        partitionStart = simulation.now() + after.toNanos();
        partitionEnd = partitionStart + length.toNanos();
    }

    /** How often each outcome has happened, if it has. */
    public Map<Outcome, Integer> outcomes() {
        return Map.copyOf(outcomes);
    }

    /** A port for a device, or a bare one for a test to play the peer on. */
    public SimulatedPort bind(InetSocketAddress address) throws BindException {
        SimulatedPort port = new SimulatedPort(this, address);
        if (ports.putIfAbsent(address, port) != null) {
            throw new BindException("Address already in use");
        }
        return port;
    }

    public void send(Datagram datagram) {
        long now = simulation.now();
        if (!filter.test(datagram)
                || occurs(Outcome.PARTITIONED, now >= partitionStart && now < partitionEnd ? 1 : 0)
                || occurs(Outcome.LOST, impairments.loss())) {
            return;
        }
        Bottleneck link = bottlenecks.get(datagram.to().getAddress());
        long departure = link == null ? now : link.pass(datagram, now);
        if (departure == Bottleneck.DROPPED) {
            return;
        }
        Datagram carried = random.nextDouble() < impairments.corruption() ? corrupt(datagram) : datagram;
        for (int copies = occurs(Outcome.DUPLICATED, impairments.duplication()) ? 2 : 1; copies > 0; copies--) {
            long held = occurs(Outcome.REORDERED, impairments.reordering())
                    ? random.nextLong(LONGEST_HOLD_NANOS >> random.nextInt(12))
                    : 0;
            if (carried != null) {
                inFlight.add(new InFlight(departure + impairments.delay().toNanos() + held, sent++, carried));
            }
        }
    }

    /** Returns null if the receiver's UDP would notice. */
    private Datagram corrupt(Datagram datagram) {
        byte[] bytes = datagram.payload().clone();
        int bit = random.nextInt(8);
        // Damage to one bit of several words is the kind that can cancel out in the checksum.
        for (int flips = random.nextInt(1, 4); flips > 0 && bytes.length > 0; flips--) {
            bytes[random.nextInt(bytes.length)] ^= (byte) (1 << bit);
        }
        Datagram damaged = new Datagram(datagram.from(), datagram.to(), bytes);
        if (damaged.sum() != datagram.sum()) {
            note(Outcome.CAUGHT_BY_CHECKSUM);
            return null;
        }
        if (!Arrays.equals(bytes, datagram.payload())) {
            note(Outcome.ARRIVED_CORRUPT);
        }
        return damaged;
    }

    private boolean occurs(Outcome outcome, double chance) {
        boolean struck = chance > 0 && random.nextDouble() < chance;
        if (struck) {
            note(outcome);
        }
        return struck;
    }

    private void note(Outcome outcome) {
        outcomes.merge(outcome, 1, Integer::sum);
    }

    boolean refuses() {
        return refusals > 0 && random.nextDouble() < refusals;
    }

    int mtuOf(InetAddress host) {
        return mtus.getOrDefault(host, 9000);
    }

    int receiveBufferOf(InetAddress host) {
        return receiveBuffers.getOrDefault(host, 208 * 1024);
    }

    int routeMtuTo(InetAddress host) {
        return routeMtus.getOrDefault(host, Integer.MAX_VALUE);
    }

    void unbind(InetSocketAddress address) {
        ports.remove(address);
    }

    long nextArrival() {
        return inFlight.isEmpty() ? Long.MAX_VALUE : inFlight.peek().arrival();
    }

    void addSteps(List<Runnable> possible) {
        while (nextArrival() <= simulation.now()) {
            Datagram datagram = inFlight.remove().datagram();
            SimulatedPort port = ports.get(datagram.to());
            if (port != null && !port.offer(datagram)) {
                note(Outcome.OVERRAN_SOCKET);
            }
        }
        ports.values().forEach(port -> port.addSteps(possible));
    }
}
