package dev.verbena.soft.iwarp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.soft.sim.Seeds;
import dev.verbena.soft.sim.SimulatedPipe;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.soft.sim.Traffic;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two of our devices, on a network that cuts their stream anywhere, and may stall, corrupt or end it. */
class SimulatedTrafficTest {
    private static final int STARTUP_BYTES = 24;

    /** What a run came to. The causes are those of both ends. */
    private record Outcome(Set<Cause> causes, boolean struck, long bytes, List<String> log) {}

    private interface Damage {
        void apply(SimulatedPipe fromCaller, SimulatedPipe toCaller);
    }

    private static Outcome run(long seed, boolean crc, int maxLength, Damage damage) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        List<SimulatedPipe> pipes = new ArrayList<>();
        try (Simulation simulation = new Simulation(seed)) {
            simulation.setPipeBytes(1 << random.nextInt(10, 20));
            simulation.onConnect((fromCaller, toCaller) -> {
                pipes.addAll(List.of(fromCaller, toCaller));
                damage.apply(fromCaller, toCaller);
            });
            DeviceOptions options = DeviceOptions.defaults()
                    .withCrc(crc)
                    .withMpaRevision(random.nextInt(1, 3))
                    .withFrameBytes(random.nextBoolean() ? 64_768 : random.nextInt(128, 20_000));
            Device server = simulation.device(2, options);
            Traffic caller = new Traffic(simulation.device(1, options), random, maxLength);
            Traffic called = new Traffic(server, random, maxLength);
            caller.expect(called);
            called.expect(caller);
            connect(caller.queuePair, called.queuePair, server.listen(7471));
            exchange(simulation, caller, called);

            Set<Cause> causes = EnumSet.noneOf(Cause.class);
            Stream.of(caller, called)
                    .forEach(end -> end.queuePair.failure().map(Failure::cause).ifPresent(causes::add));
            caller.checkLanded(causes.isEmpty());
            called.checkLanded(causes.isEmpty());
            assertThat(causes).doesNotContain(Cause.DRIVER_BUG);
            caller.queuePair.close();
            called.queuePair.close();
            simulation.runFor(Duration.ofSeconds(11));
            assertThat(simulation.openStreams()).isZero();
            return new Outcome(
                    causes,
                    pipes.stream().anyMatch(SimulatedPipe::faultOccurred),
                    pipes.getFirst().bytesWritten(),
                    Stream.concat(caller.log().stream(), called.log().stream()).toList());
        }
    }

    private static void connect(QueuePair caller, QueuePair called, Listener listener) throws Exception {
        caller.beginConnect(listener.address(), IwarpRig.NOTHING, Duration.ofSeconds(20));
        try {
            listener.take(Duration.ofSeconds(20)).accept(called, IwarpRig.NOTHING);
        } catch (RdmaException e) {
            called.disconnect();
        }
    }

    private static void exchange(Simulation simulation, Traffic caller, Traffic called) throws Exception {
        while (!caller.isDone() || !called.isDone()) {
            assertThat(simulation.elapsed())
                    .as("the time until every request has completed")
                    .isLessThan(Duration.ofMinutes(3));
            caller.work(Duration.ofMillis(100));
            called.work(Duration.ofMillis(100));
        }
        simulation.runFor(Duration.ofSeconds(60));
    }

    private static Damage somewhere(long seed, long from, BiConsumer<SimulatedPipe, Long> fault) {
        SplittableRandom random = new SplittableRandom(~seed);
        long offset = from + random.nextLong(1L << random.nextInt(4, 17));
        return (fromCaller, toCaller) -> fault.accept(random.nextBoolean() ? fromCaller : toCaller, offset);
    }

    @Test
    void everythingArrivesHoweverTheStreamIsCutUp() {
        Seeds.forEach(
                60,
                seed -> assertThat(run(seed, seed % 2 == 0, 150_000, (_, _) -> {}).causes)
                        .isEmpty());
    }

    @Test
    void aShortStallOnlyDelays() {
        Seeds.forEach(40, seed -> {
            Damage stall = somewhere(seed, 0, (pipe, offset) -> pipe.stallAt(offset, Duration.ofSeconds(8)));
            assertThat(run(seed, seed % 2 == 0, 40_000, stall).causes).isEmpty();
        });
    }

    @Test
    void aFlippedBitIsNeverPlaced() {
        Set<Cause> seen = EnumSet.noneOf(Cause.class);
        Seeds.forEach(100, seed -> {
            Outcome outcome = run(seed, true, 40_000, somewhere(seed, STARTUP_BYTES, SimulatedPipe::corruptAt));
            assertThat(outcome.causes.isEmpty()).isNotEqualTo(outcome.struck);
            seen.addAll(outcome.causes);
        });
        assertThat(Seeds.isReplay() || seen.contains(Cause.BAD_CRC)).isTrue();
    }

    @Test
    void aResetAnywhereCompletesEveryRequest() {
        Seeds.forEach(100, seed -> {
            Outcome outcome = run(seed, seed % 2 == 0, 40_000, somewhere(seed, 0, SimulatedPipe::resetAt));
            assertThat(outcome.causes.isEmpty()).isNotEqualTo(outcome.struck);
        });
    }

    @Test
    void aStreamThatEndsAtAnyByteIsReportedByBothEnds() throws Exception {
        long bytes = run(1, true, 16, (_, _) -> {}).bytes;
        Set<Cause> seen = EnumSet.noneOf(Cause.class);
        for (long offset = 0; offset < bytes; offset++) {
            long cut = offset;
            Outcome outcome = run(1, true, 16, (fromCaller, _) -> fromCaller.cutAt(cut));
            assertThat(outcome.causes)
                    .as("the causes after a cut at byte %d", cut)
                    .isNotEmpty();
            seen.addAll(outcome.causes);
        }
        assertThat(seen).contains(Cause.TRUNCATED_FRAME, Cause.DISCONNECTED);
    }

    @Test
    void aSeedReplaysItsRun() throws Exception {
        assertThat(run(7, false, 40_000, somewhere(7, 1000, SimulatedPipe::resetAt)))
                .isEqualTo(run(7, false, 40_000, somewhere(7, 1000, SimulatedPipe::resetAt)))
                .isNotEqualTo(run(8, false, 40_000, somewhere(8, 1000, SimulatedPipe::resetAt)));
    }

    @Test
    void aFailingRunPrintsItsSeed() {
        assertThatThrownBy(() -> Seeds.forEach(5, seed -> assertThat(seed).isNegative()))
                .hasMessageContaining("run this test with -Dseed=");
    }
}
