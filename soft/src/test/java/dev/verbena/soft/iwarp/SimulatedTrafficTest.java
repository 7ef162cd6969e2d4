package dev.verbena.soft.iwarp;

import static dev.verbena.soft.sim.StreamRun.somewhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.soft.sim.Seeds;
import dev.verbena.soft.sim.SimulatedPipe;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.soft.sim.StreamRun;
import dev.verbena.soft.sim.StreamRun.Damage;
import dev.verbena.soft.sim.StreamRun.Outcome;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Two of our devices, on a network that cuts their stream anywhere, and may stall, corrupt or end it. */
class SimulatedTrafficTest {
    private static final int STARTUP_BYTES = 24;

    private static Outcome run(long seed, boolean crc, int maxLength, Damage damage) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        try (Simulation simulation = new Simulation(seed)) {
            simulation.setPipeBytes(1 << random.nextInt(10, 20));
            return StreamRun.run(simulation, DeviceOptions.defaults().withCrc(crc), random, maxLength, damage);
        }
    }

    @Test
    void everythingArrivesHoweverTheStreamIsCutUp() {
        Seeds.forEach(
                60,
                seed -> assertThat(
                                run(seed, seed % 2 == 0, 150_000, (_, _) -> {}).causes())
                        .isEmpty());
    }

    @Test
    void aShortStallOnlyDelays() {
        Seeds.forEach(40, seed -> {
            Damage stall = somewhere(seed, 0, (pipe, offset) -> pipe.stallAt(offset, Duration.ofSeconds(8)));
            assertThat(run(seed, seed % 2 == 0, 40_000, stall).causes()).isEmpty();
        });
    }

    @Test
    void aFlippedBitIsNeverPlaced() {
        Set<Cause> seen = EnumSet.noneOf(Cause.class);
        Seeds.forEach(100, seed -> {
            Outcome outcome = run(seed, true, 40_000, somewhere(seed, STARTUP_BYTES, SimulatedPipe::corruptAt));
            assertThat(outcome.causes().isEmpty()).isNotEqualTo(outcome.struck());
            seen.addAll(outcome.causes());
        });
        assertThat(Seeds.isReplay() || seen.contains(Cause.BAD_CRC)).isTrue();
    }

    @Test
    void aResetAnywhereCompletesEveryRequest() {
        Seeds.forEach(100, seed -> {
            Outcome outcome = run(seed, seed % 2 == 0, 40_000, somewhere(seed, 0, SimulatedPipe::resetAt));
            assertThat(outcome.causes().isEmpty()).isNotEqualTo(outcome.struck());
        });
    }

    @Test
    void aStreamThatEndsAtAnyByteIsReportedByBothEnds() throws Exception {
        long bytes = run(1, true, 16, (_, _) -> {}).bytes();
        Set<Cause> seen = EnumSet.noneOf(Cause.class);
        for (long offset = 0; offset < bytes; offset++) {
            long cut = offset;
            Outcome outcome = run(1, true, 16, (fromCaller, _) -> fromCaller.cutAt(cut));
            assertThat(outcome.causes())
                    .as("the causes after a cut at byte %d", cut)
                    .isNotEmpty();
            seen.addAll(outcome.causes());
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
