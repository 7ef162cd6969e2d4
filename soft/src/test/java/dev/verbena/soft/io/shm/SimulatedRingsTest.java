package dev.verbena.soft.io.shm;

import static dev.verbena.soft.sim.StreamRun.somewhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.Seeds;
import dev.verbena.soft.sim.SimulatedPipe;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.soft.sim.StreamRun;
import dev.verbena.soft.sim.StreamRun.Damage;
import dev.verbena.soft.sim.StreamRun.Outcome;
import dev.verbena.verbs.DeviceOptions;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Two of our devices with a mix of requests, over real rings that grow, shrink and ring doorbells. */
class SimulatedRingsTest {
    private final Set<SimulatedRing.Event> events = EnumSet.noneOf(SimulatedRing.Event.class);

    private Outcome run(long seed, int maxLength, Damage damage) throws Exception {
        SplittableRandom random = new SplittableRandom(~seed).split();
        try (Arena arena = Arena.ofConfined();
                Simulation simulation = new Simulation(seed)) {
            simulation.setPipeBuffers(() -> new SimulatedRing(arena, random.split(), events));
            return StreamRun.run(simulation, DeviceOptions.defaults().withProvider("shm"), random, maxLength, damage);
        }
    }

    @Test
    void everythingArrivesHoweverTheRingsGrowAndShrink() {
        Seeds.forEach(
                100,
                seed -> assertThat(run(seed, seed % 4 == 0 ? 150_000 : 40_000, (_, _) -> {})
                                .causes())
                        .isEmpty());

        if (!Seeds.isReplay()) {
            assertThat(events).containsExactly(SimulatedRing.Event.values());
        }
    }

    @Test
    void aReaderThatPausesOnlyDelays() {
        Seeds.forEach(40, seed -> {
            Damage pause = somewhere(seed, 0, (pipe, offset) -> pipe.stallAt(offset, Duration.ofSeconds(8)));
            assertThat(run(seed, 40_000, pause).causes()).isEmpty();
        });
    }

    @Test
    void aResetAnywhereCompletesEveryRequest() {
        Seeds.forEach(60, seed -> {
            Outcome outcome = run(seed, 40_000, somewhere(seed, 0, SimulatedPipe::resetAt));
            assertThat(outcome.causes().isEmpty()).isNotEqualTo(outcome.struck());
        });
    }

    @Test
    void aSeedReplaysItsRun() throws Exception {
        assertThat(run(7, 40_000, (_, _) -> {}))
                .isEqualTo(run(7, 40_000, (_, _) -> {}))
                .isNotEqualTo(run(8, 40_000, (_, _) -> {}));
    }
}
