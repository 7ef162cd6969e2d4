package dev.verbena.soft.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.soft.sim.Datagram;
import dev.verbena.soft.sim.DatagramNetwork;
import dev.verbena.soft.sim.DatagramNetwork.Offload;
import dev.verbena.soft.sim.Impairments;
import dev.verbena.soft.sim.Seeds;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.soft.sim.StreamRun;
import dev.verbena.soft.sim.Traffic;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.QueuePair;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two of our devices with a mix of requests, on a network that does all that a datagram network may. */
class SimulatedLossTest {
    private static final Duration TURN = Duration.ofMillis(20);

    /** What is done to a run beyond its impairments. Only the last two may end its connection. */
    private enum Twist {
        NONE,
        SHORT_PARTITION,
        ECHOING_STRANGER,
        LASTING_PARTITION,
        TRESPASS
    }

    private record Outcome(
            Impairments impairments,
            Twist twist,
            boolean finished,
            Set<DatagramNetwork.Outcome> outcomes,
            Set<String> counted,
            List<String> log) {}

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // For -Dseeds. Each run has a deadline of its own, in simulated time.
    void everyRequestCompletesOnceAndDataArrivesIntactOrTheConnectionFails() {
        Set<DatagramNetwork.Outcome> outcomes = EnumSet.noneOf(DatagramNetwork.Outcome.class);
        Set<String> counted = new HashSet<>();
        IntSummaryStatistics mild = new IntSummaryStatistics();
        IntSummaryStatistics harsh = new IntSummaryStatistics();
        Seeds.forEach(500, seed -> {
            Outcome outcome = run(seed);
            outcomes.addAll(outcome.outcomes);
            counted.addAll(outcome.counted);
            if (outcome.twist.compareTo(Twist.LASTING_PARTITION) < 0) {
                (outcome.impairments.loss() <= 0.05 ? mild : harsh).accept(outcome.finished ? 1 : 0);
            }
        });
        System.out.printf(
                "Finished every operation: %d of %d runs at up to 5%% loss, %d of %d at more%n",
                mild.getSum(), mild.getCount(), harsh.getSum(), harsh.getCount());
        if (!Seeds.isReplay()) {
            assertThat(mild.getAverage()).isGreaterThanOrEqualTo(0.99);
            assertThat(outcomes).containsAll(EnumSet.complementOf(EnumSet.of(DatagramNetwork.Outcome.OVERRAN_SOCKET)));
            assertThat(counted)
                    .contains(
                            "retransmissions",
                            "ack_timeouts",
                            "duplicates",
                            "out_of_sequence",
                            "naks_received",
                            "rnr_naks_received",
                            "crc_errors",
                            "gso_frames_sent",
                            "gro_frames_received",
                            "dropped_misaddressed",
                            "faults");
        }
    }

    @Test
    void aSeedReplaysItsRun() throws Exception {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(8));
    }

    private static Outcome run(long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(~seed);
        try (Simulation simulation = new Simulation(seed)) {
            DatagramNetwork network = simulation.datagrams();
            network.setOffload(List.of(Offload.values()).get(Math.floorMod(seed, Offload.values().length)));
            Impairments impairments = impairments(random);
            int mtu = 256 << random.nextInt(5);
            network.setImpairments(impairments);
            network.setMtu(Simulation.host(2), mtu + 100);
            network.setRefusals(random.nextInt(8) == 0 ? 0.02 : 0);
            DeviceOptions options =
                    DeviceOptions.defaults().withProvider("roce").withProgressGroups(2);
            int maxLength = mtu * (random.nextInt(8) == 0 ? 48 : 6);
            List<Device> devices = List.of(simulation.device(1, options), simulation.device(2, options));
            Traffic caller = new Traffic(devices.getFirst(), random.nextInt(2), random, maxLength);
            Traffic called = new Traffic(devices.getLast(), random.nextInt(2), random, maxLength);
            caller.expect(called);
            called.expect(caller);
            Twist twist = twist(random, network, caller);
            if (twist.compareTo(Twist.LASTING_PARTITION) < 0 && random.nextInt(4) == 0) {
                joinByHand(caller.queuePair, called.queuePair, mtu, random);
            } else {
                StreamRun.connect(
                        caller.queuePair, called.queuePair, devices.getLast().listen(7471));
            }
            exchange(simulation, caller, called);

            boolean finished = caller.hasSucceeded() && called.hasSucceeded();
            for (Traffic end : List.of(caller, called)) {
                end.checkLanded(finished);
                end.queuePair
                        .failure()
                        .ifPresent(failure -> assertThat(failure.cause())
                                .as("the cause of: %s", failure)
                                .isIn(
                                        Cause.PEER_UNREACHABLE,
                                        Cause.DISCONNECTED,
                                        twist == Twist.TRESPASS ? Cause.BAD_REMOTE_BUFFER : null));
            }
            assertThat(finished && twist == Twist.TRESPASS)
                    .as("a trespass went unnoticed")
                    .isFalse();
            return new Outcome(
                    impairments,
                    twist,
                    finished,
                    network.outcomes().keySet(),
                    devices.stream()
                            .flatMap(device -> device.counters().entrySet().stream())
                            .filter(counter -> counter.getValue() > 0)
                            .map(Map.Entry::getKey)
                            .collect(Collectors.toSet()),
                    Stream.concat(caller.log().stream(), called.log().stream()).toList());
        }
    }

    private static Impairments impairments(SplittableRandom random) {
        return new Impairments(
                random.nextBoolean() ? random.nextDouble(0.05) : random.nextDouble(0.05, 0.2),
                random.nextBoolean() ? 0 : random.nextDouble(0.1),
                random.nextBoolean() ? 0 : random.nextDouble(0.1),
                random.nextBoolean() ? 0 : random.nextDouble(0.02),
                Duration.ofNanos(1000L << random.nextInt(15)));
    }

    private static Twist twist(SplittableRandom random, DatagramNetwork network, Traffic caller) {
        Twist twist = random.nextBoolean() ? Twist.NONE : Twist.values()[random.nextInt(Twist.values().length)];
        Duration soon = Duration.ofNanos(random.nextLong(1L << random.nextInt(14, 30)));
        switch (twist) {
            case NONE -> {}
            case SHORT_PARTITION -> network.partition(soon, Duration.ofMillis(random.nextInt(1, 1500)));
            case LASTING_PARTITION -> network.partition(soon, Duration.ofDays(1));
            case ECHOING_STRANGER -> network.setFilter(datagram -> echo(network, datagram, random));
            case TRESPASS -> {
                return caller.trespass() ? twist : Twist.NONE;
            }
        }
        return twist;
    }

    /** A third host sends first what it sees go by, with its last byte of data changed and a good ICRC. */
    private static boolean echo(DatagramNetwork network, Datagram seen, SplittableRandom random) {
        InetSocketAddress stranger = new InetSocketAddress(Simulation.host(99), 50_000);
        if (!seen.from().equals(stranger) && seen.payload()[0] != BthOpcode.DATAGRAM_SEND && random.nextInt(4) == 0) {
            byte[] forged = Arrays.copyOf(seen.payload(), seen.payload().length - 4);
            forged[forged.length - 1]++;
            network.send(RoceWire.seal(stranger, seen.to(), random.nextInt(1 << 16), forged));
        }
        return true;
    }

    /** With sequence numbers that soon wrap. */
    private static void joinByHand(QueuePair one, QueuePair other, int mtu, SplittableRandom random) throws Exception {
        int first = Psn.MASK - random.nextInt(50);
        for (QueuePair end : List.of(one, other)) {
            QueuePair peer = end.equals(one) ? other : one;
            RoceRig.join(end, peer.domain().device().portAddress(), peer.number(), first, mtu);
        }
    }

    private static void exchange(Simulation simulation, Traffic caller, Traffic called) throws Exception {
        while (!caller.isDone() || !called.isDone()) {
            assertThat(simulation.elapsed())
                    .as("the time until every request has completed")
                    .isLessThan(Duration.ofMinutes(10));
            caller.work(TURN);
            called.work(TURN);
        }
        // Late duplicates arrive.
        simulation.runFor(Duration.ofSeconds(1));
    }
}
