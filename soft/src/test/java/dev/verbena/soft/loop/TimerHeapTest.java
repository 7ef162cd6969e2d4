package dev.verbena.soft.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TimerHeapTest {
    @Property(tries = 200)
    void timersRunInTheOrderOfTheirLastSettings(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Simulation simulation = new Simulation(seed);
        ProgressGroup group = simulation.newNetwork(1).groups().getFirst();
        List<Integer> ran = new ArrayList<>();
        List<Timer> timers = IntStream.range(0, 30)
                .mapToObj(id -> group.newTimer(() -> ran.add(id)))
                .toList();
        Map<Integer, Long> deadlines = new LinkedHashMap<>();
        for (int change = 0; change < 100; change++) {
            int id = random.nextInt(timers.size());
            deadlines.remove(id);
            if (random.nextInt(3) == 0) {
                timers.get(id).cancel();
            } else {
                deadlines.put(id, random.nextLong(20));
                timers.get(id).armIn(deadlines.get(id));
            }
        }

        simulation.runFor(Duration.ofMillis(1));

        assertThat(ran)
                .isEqualTo(deadlines.keySet().stream()
                        .sorted(Comparator.comparing(deadlines::get))
                        .toList());
    }
}
